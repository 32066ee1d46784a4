// Makes Jest and Vitest write their results, as JSON, to a file that Cabinet reads, and logs who ends a node:test process.
const fs = require("fs");
const path = require("path");

const runner = /^(jest|vitest)(\.m?js)?$/.exec(path.basename(process.argv[1] || ""))?.[1];
const args = process.argv.slice(2);
const runsNoTests = /^(-h|-v|--help|--version|--listTests|--showConfig|--clearCache|--init|list|bench|init)$/;
const setsOwnOutput = /^(--json|--outputFile|--reporter=json$|json$)/;

if (runner && !process.env.CABINET_HOOKED && !args.some((arg) => runsNoTests.test(arg) || setsOwnOutput.test(arg))) {
  process.env.CABINET_HOOKED = "1"; // A runner that a test starts is not the check's.
  const file = path.join(__dirname, `${runner}-${process.pid}.json`);
  fs.writeFileSync(file, ""); // It stays empty if the runner exits early.
  const added = runner === "jest" ? ["--json", `--outputFile=${file}`] : ["--reporter=json", `--outputFile.json=${file}`];
  if (runner === "vitest" && !args.some((arg) => arg.startsWith("--reporter"))) added.push("--reporter=default");
  const separator = process.argv.indexOf("--");
  process.argv.splice(separator < 0 ? process.argv.length : separator, 0, ...added);
}

// node:test does not report the tests that process.exit() cuts off. This listener runs on the caller's stack.
const { appendFileSync } = fs; // A test may mock it.
process.on("exit", () => {
  if (!process.moduleLoadList?.includes("NativeModule internal/test_runner/harness")) return;
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Object.assign(Error, { prepareStackTrace: (_, frames) => frames.map((frame) => frame.getFileName()), stackTraceLimit: 20 });
    const origin = new Error().stack.find((name) => name && name !== __filename && !name.startsWith("node:"));
    if (origin) appendFileSync(path.join(__dirname, "exit.log"), `${origin.startsWith("file:") ? require("url").fileURLToPath(origin) : origin}\n`);
  } catch {
    // The check has emptied its temporary directory. Its exit code must not change.
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
});
