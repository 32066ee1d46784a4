import type { Page } from "@playwright/test";
import { createHash } from "node:crypto";
import type { Schemas } from "@/api/types";
import { claim } from "./support/claim";
import { soloOf } from "./support/demo";
import type { Cabinet } from "./support/programs";
import { choose, expect, expectAccessible, test } from "./support/test";

async function launch(cabinet: Cabinet, runs: number): Promise<string[]> {
  const solo = await soloOf(cabinet);
  const ggSlotModels = Object.fromEntries(solo.launchInputs.map(({ name }) => [name, "demo/forge-coder"]));
  const request = {
    cases: [{ slug: "greeting", version: "v1" }],
    members: [{ ggConfigId: solo.id, ggSlotModels }],
    runs,
  };
  return (await cabinet.call<Schemas["FanOutResult"]>("POST", "/gg/launches", request)).jobIds ?? [];
}

const at = "2026-01-02T03:04:05Z";
const times = { startedAt: at, finishedAt: at };
const headline = (page: Page) => page.locator(".run-headline");
const diff = `diff --git a/greeting.html b/greeting.html
new file mode 100644
--- /dev/null
+++ b/greeting.html
@@ -0,0 +1 @@
+<img src=x onerror=alert(1)>
`;

test("a run is followed from the queue to its result, and launched again", async ({ page, cabinet, open }) => {
  const [id = ""] = await launch(cabinet, 2);
  await open("/runs");
  const inFlight = page.getByRole("table", { name: "Runs in flight" });
  await inFlight.getByRole("button", { name: "Cancel run" }).last().click();
  await page.getByRole("alertdialog").getByRole("button", { name: "Cancel run" }).click();
  await expect(inFlight.getByRole("link")).toHaveCount(1);
  await expectAccessible(page);
  await inFlight.getByRole("link").click();
  await expect(headline(page)).toContainText("queued");

  const { report } = await claim(cabinet);
  await expect(headline(page)).toContainText("running");
  const artifact = { name: "changes.diff", size: diff.length, sha256: createHash("sha256").update(diff).digest("hex") };
  const { url, headers } = await report<Schemas["SignedRequest"]>("artifacts", artifact);
  await fetch(new URL(url, cabinet.url), { method: "PUT", headers, body: diff });
  const checks = [
    { name: "exists", passed: true, weight: 3 },
    { name: "greets", passed: false, exitCode: 1, output: "want <b>hello</b>" },
  ];
  const metrics = {
    tokens: { uncachedInput: 1_000_000, cachedInput: null, output: 0, reasoning: null },
    cost: { actual: 0.25 },
  };
  const record = { ...times, status: { state: "completed" }, validation: { checks }, metrics, artifacts: [artifact] };
  await report("status", { state: "succeeded", record });
  await expect(headline(page)).toContainText(/completed.*Score75%Checks passed1 of 2Billed\$0\.25/);
  await expect(page.getByRole("link", { name: "Add this model" })).toHaveCount(0);

  await page.getByRole("tab", { name: "Result" }).click();
  await expect(page.getByText("want <b>hello</b>")).toBeVisible();
  await expect(page.getByRole("table", { name: "Costs" })).toContainText("demo/forge-coder1,000,000—0—$0.50$0.25");
  await expectAccessible(page);
  await page.getByRole("tab", { name: "Changes" }).click();
  await page.reload();
  await expect(page.getByRole("region", { name: "Changes" })).toContainText(
    "greeting.html added +1 −0@@ -0,0 +1 @@1+<img src=x",
  );
  await expectAccessible(page);
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download Diff" }).click();
  expect((await download).suggestedFilename()).toBe("changes.diff");

  const first = await cabinet.call<Schemas["Job"]>("GET", `/jobs/${id}`);
  for (const ggConfigId of [first.ggConfigId, undefined]) {
    await page.getByRole("button", { name: "Launch again" }).click();
    await expect(page.getByRole("dialog")).toContainText("$0.50 an attempt");
    await page.getByRole("button", { name: "Launch 1 run" }).click();
    await expect(headline(page)).toContainText("queued");
    const again = await cabinet.call<Schemas["Job"]>("GET", `/jobs/${page.url().split("/").at(-1) ?? ""}`);
    expect([again.fingerprint, again.ggPreset, again.ggConfigId]).toEqual([first.fingerprint, "Solo", ggConfigId]);
    if (ggConfigId) await cabinet.call("DELETE", `/gg/configs/${ggConfigId}`);
    await page.goBack();
  }
});

test("finished runs are filtered, and an import opens by its id", async ({ page, cabinet, open }) => {
  for (const [id, testCaseSlug, modelId, state] of [
    ["one", "pong", "private-1", "completed"],
    ["two", "pong", "private-2", "timed_out"],
    ["three", "chess", "private-1", "infrastructure"],
  ]) {
    const subject = { testCaseSlug, testCaseVersion: "1", harnessSlug: "claude", modelId };
    await cabinet.call("POST", "/runs", { id, ...times, subject, status: { state }, score: 0.5 });
  }
  const rows = page.getByRole("table", { name: "Finished runs" }).getByRole("link");
  await open("/runs");
  await expect(rows).toHaveCount(3);
  await page.getByRole("combobox", { name: "Test case" }).pressSequentially("pong");
  await page.keyboard.press("Tab");
  await expect(rows).toHaveCount(2);
  await choose(page.getByRole("button", { name: "Outcome" }), "timed out");
  await expect(page).toHaveURL(/testCase=pong&state=timed_out/);
  await page.reload();
  await expect(rows).toHaveAttribute("href", "/console/runs/two");
  await page.getByRole("navigation").getByRole("link", { name: "Runs" }).click();
  await expect(rows).toHaveCount(3);

  await open("/runs/three");
  await expect(page.getByText("does not count as the model’s result")).toBeVisible();
  await expect(headline(page)).toContainText("Score—Billed—");
  await expect(page.getByRole("tab")).toHaveText(["Result"]);
  await page.getByRole("link", { name: "Add this model" }).click();
  await expect(page).toHaveURL(/models\/_new\?id=private-1&family=claude/);
  await page.goBack();
  await page.getByRole("button", { name: "Delete run" }).click();
  await page.getByRole("alertdialog").getByRole("button", { name: "Delete run" }).click();
  await expect(rows).toHaveCount(2);
  await open("/runs/three");
  await expect(page.getByRole("alert")).toContainText("There is no run");
});

test("a run page lists tests and reverted paths, and picks up a completed cost", async ({ page, cabinet, open }) => {
  const [id = ""] = await launch(cabinet, 1);
  const { report } = await claim(cabinet);
  const tests = [
    ...Array.from({ length: 3000 }, (_, index) => ({ name: `test_sum.py::test_${index}`, status: "passed" })),
    { name: "test_absent", status: "missing" },
    { name: `<img src=x onerror=alert(1)>${"long".repeat(60)}`, status: "failed" },
  ];
  const checks = [{ name: "unit", passed: false, exitCode: 0, detail: "A required test was not reported.", tests }];
  const tokens = { uncachedInput: 1000, cacheWrite: 400, cachedInput: 0, output: 5, reasoning: 0 };
  const spend = { tokens, cost: { atLeast: 0.25, atMost: 0.35 } };
  const unpricedGenerations = [{ id: "gen-1", reserved: 0.1, hasTokens: true }];
  const metrics = { ...spend, models: [{ modelId: "demo/forge-coder", ...spend, unpricedGenerations }] };
  const validation = { checks, reverted: ["conftest.py"] };
  await report("status", {
    state: "succeeded",
    record: { ...times, status: { state: "completed" }, validation, metrics },
  });
  await open(`/runs/${id}?view=result`);

  const rows = page.getByRole("table", { name: "Tests of unit" }).locator("tbody tr");
  await expect(rows).toHaveCount(10);
  await expect(rows).toContainText(["failed<img src=x", "missingtest_absent", "passed"]);
  await expect(page.getByText("1 failed, 1 missing, 3,000 passed")).toBeVisible();
  await expect(page.getByText("A required test was not reported.")).toBeVisible();
  await expect(page.getByRole("table", { name: "Reverted paths" })).toContainText("conftest.py");
  await expect(page.getByRole("table", { name: "Costs" })).toContainText("1,000including 400 written to cache");
  await expect(headline(page)).toContainText("$0.25 to $0.35");
  await expectAccessible(page);
  await page.getByRole("searchbox", { name: "Filter the tests of unit" }).fill("TEST_2999");
  await expect(rows).toHaveText(["passedtest_sum.py::test_2999"]);

  const record = await cabinet.call<Schemas["RunRecord"]>("GET", `/runs/${id}`);
  const json = { ...record, metrics: { tokens, cost: { actual: 0.3 } } };
  await page.route(`${cabinet.url}/runs/${id}`, (route) => route.fulfill({ json }));
  await expect(headline(page)).toContainText("Billed$0.30");
});
