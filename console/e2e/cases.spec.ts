import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Schemas } from "@/api/types";
import { choose, expect, expectAccessible, test } from "./support/test";

test("a version is added with an upload, read and chosen for a run", async ({ page, cabinet, open }) => {
  await cabinet.call("PUT", "/test-cases/welcome/versions/v1", {
    name: "Welcome",
    prompt: "Follow SPEC.md.",
    files: { "greet.sh": "echo Hello\r\n" },
    specs: { "SPEC.md": "Greet by name." },
    checks: [{ name: "greets", command: "sh check.sh", weight: 2.5, files: { "check.sh": "true" } }],
  });
  await open("/cases");
  await expect(page.getByRole("row", { name: /Welcome/ })).toContainText("v1");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Welcome" }).click();
  await expect(page.getByRole("region", { name: "Starting files" })).toContainText("echo Hello");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Add a version" }).click();
  await expect(page.getByLabel("Version", { exact: true })).toHaveValue("v2");
  const files = page.getByRole("region", { name: "Starting files" });
  const buffer = Buffer.alloc(1_500_000, "\x00\xff\x80", "latin1");
  await files.locator("input[type=file]").setInputFiles({ name: "greet.sh", mimeType: "image/png", buffer });
  const path = files.getByRole("group", { name: "file 2" }).getByLabel("Path");
  await expect(path).toHaveValue("greet.sh");
  await page.getByRole("button", { name: "Add variant" }).click();
  await page.getByRole("group", { name: "Variant 1" }).getByLabel("Slug").fill("terse");

  const save = page.getByRole("button", { name: "Save version" });
  await save.click();
  await expect(path).toHaveAccessibleDescription("Two files have this path.");
  await path.fill("../data.bin");
  await save.click();
  await expect(path).toHaveAccessibleDescription(/A path is relative/);
  await expectAccessible(page);
  await path.fill("assets/data.bin");
  await save.click();

  await expect(page).toHaveURL(/\/cases\/welcome\/v2$/);
  const version = (name: string) => cabinet.call<Schemas["CaseVersion"]>("GET", `/test-cases/welcome/versions/${name}`);
  const { files: kept, specs, checks, prompt } = await version("v1");
  const sha256 = createHash("sha256").update(buffer).digest("hex");
  expect(await version("v2")).toMatchObject({
    specs,
    checks,
    prompt,
    files: { ...kept, "assets/data.bin": { sha256 } },
  });
  const saved = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download assets/data.bin" }).click();
  expect(buffer.equals(await readFile(await (await saved).path()))).toBe(true);

  await page.getByRole("link", { name: "Run", exact: true }).click();
  await choose(page.getByRole("button", { name: "Variant" }), "terse");
  await page.getByRole("button", { name: "Launch 1 run" }).click();
  await expect(page.getByRole("cell", { name: "welcome · v2 · terse" })).toBeVisible();
});

test("a new case is written from nothing", async ({ page, open }) => {
  await open("/cases/new");
  await page.getByLabel("Name").fill("Sorting");
  await page.getByLabel("Slug").fill("sorting");
  await page.getByLabel("Prompt").fill("Sort the lines.");
  await page.getByRole("button", { name: "Add check" }).click();
  const check = page.getByRole("group", { name: "Check 1" });
  await check.getByLabel("Name").fill("is sorted");
  await check.getByLabel("Command").fill("sh verify.sh");
  await check.getByRole("button", { name: "Write a hidden file" }).click();
  await check.getByLabel("Path").fill("verify.sh");
  await check.getByLabel("Content").fill("sort -c lines");
  await page.getByRole("button", { name: "Save version" }).click();
  await expect(page).toHaveURL(/\/cases\/sorting\/v1$/);
  await expect(page.getByRole("region", { name: "Checks" })).toContainText(/is sorted.*verify\.sh.*sort -c lines/);
});

test("a version is deleted after a confirmation", async ({ page, cabinet, open }) => {
  await cabinet.call("PUT", "/test-cases/leaked/versions/v1", { name: "Leaked", prompt: "Go." });
  await open("/cases/leaked/v1");
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("alertdialog")).toContainText("Delete leaked@v1?");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Delete version" }).click();
  await expect(page).toHaveURL(/\/cases$/);
  await expect(page.getByRole("row", { name: /Leaked/ })).toHaveCount(0);
  await page.goBack();
  await expect(page.getByRole("alert")).toContainText("was deleted by");
});

test("scoring settings are edited and survive a new version", async ({ page, cabinet, open }, testInfo) => {
  const scoring = { keepProcesses: true, solution: { "solve.sh": "touch done" } };
  await cabinet.call("PUT", "/test-cases/scored/versions/v1", {
    name: "Scored",
    prompt: "Go.",
    editable: ["tests/"],
    resources: { cpus: 0.5, memoryMb: 512 },
    checks: [{ name: "suite", command: "make test", report: "out/*.xml" }],
    ...scoring,
  });
  await open("/cases/scored/v1");
  await expect(page.getByRole("region", { name: "Solution" })).toContainText("touch done");
  await page.getByRole("link", { name: "Add a version" }).click();
  const editable = page.getByLabel("Editable test files");
  const save = page.getByRole("button", { name: "Save version" });
  await editable.fill("tests/\n../outside");
  await save.click();
  await expect(editable).toHaveAccessibleDescription(/relative to the workspace/);
  await page.screenshot({ path: testInfo.outputPath("form.png"), fullPage: true });
  await editable.fill("tests/\n\npytest.ini\n");
  await page.getByRole("textbox", { name: "Disk" }).fill("2048");
  await save.click();
  await expect(page).toHaveURL(/\/cases\/scored\/v2$/);
  expect(await cabinet.call("GET", "/test-cases/scored/versions/v2")).toMatchObject({
    editable: ["tests/", "pytest.ini"],
    resources: { cpus: 0.5, memoryMb: 512, diskMb: 2048 },
    checks: [{ report: "out/*.xml" }],
    ...scoring,
  });
});
