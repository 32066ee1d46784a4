import type { Page } from "@playwright/test";
import type { Cabinet } from "./support/programs";
import { choose, expect, expectAccessible, test } from "./support/test";

const dayMs = 86_400_000;

/** Twelve runs over four days. The configurations' names differ only in letter case and a wildcard. */
async function importRuns(cabinet: Cabinet) {
  for (let index = 0; index < 12; index++) {
    const at = new Date(Date.now() - (index % 4) * 2 * dayMs - 3_600_000).toISOString();
    await cabinet.call("POST", "/runs", {
      id: `run-${index}`,
      startedAt: at,
      finishedAt: at,
      status: { state: index === 0 ? "timed_out" : "completed" },
      score: index % 2 === 0 ? 0.25 : 0.75,
      subject: {
        testCaseSlug: "pong",
        testCaseVersion: "1",
        harnessSlug: "gg",
        modelId: index % 2 === 0 ? "acme/small:free" : "acme/large",
        ggPreset: index < 2 ? "Team*" : index < 5 ? "team*" : "team <b>two</b>",
      },
      metrics: { sessionSeconds: 60 + index, cost: { actual: index % 2 === 0 ? 0.01 : 0.5 } },
    });
  }
}

const editorOf = (page: Page, name = "Query") => page.getByRole("textbox", { name, exact: true });
const rowsOf = (page: Page, name: string) => page.getByRole("table", { name }).locator("tbody tr");
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

test("a query is written, saved and put on a dashboard", async ({ page, cabinet, open }) => {
  await importRuns(cabinet);
  await open("/analyze/query");
  const editor = editorOf(page);

  await editor.pressSequentially("mode");
  await page.getByRole("option", { name: /^model\s*string/ }).click();
  await page.getByRole("option", { name: /acme\/small:free/ }).click();
  await expect(editor).toHaveText('model:"acme/small:free"');
  await expect(editor.locator(".role-field")).toHaveText("model");

  await editor.pressSequentially(" score>0.2");
  await expect(page.getByRole("option", { name: /^0\.25/ })).toBeVisible();
  await editor.press("Enter");
  await expect(rowsOf(page, "Result")).toHaveCount(6);
  await editor.pressSequentially(" | stats med");
  await expect(page.getByRole("option")).toHaveText([/^median/]);
  await editor.press("Tab");
  await expect(editor).toHaveText('model:"acme/small:free" score>0.2 | stats median(');

  await editor.press("ControlOrMeta+a");
  await page.keyboard.type("case:pong\n score>0");
  await expect(editor).toHaveText("case:pong score>0");

  // The emoji is two units to the browser and four bytes to the server.
  await editor.fill('"😀" score=1');
  await expect(editor.locator(".cm-lintRange-error")).toHaveText("=");
  await expect(page.getByRole("status", { name: "Problems of the query" })).toContainText("Write : in place of =");
  await expectAccessible(page);

  const text = "counted:true | stats avg(metric.costActual) as cost, avg(score) as score by model";
  await editor.fill(text);
  await editor.press("ControlOrMeta+Enter");
  await expect(rowsOf(page, "Result")).toHaveText([/acme\/large6\$0\.5075%/, /acme\/small:free6\$0\.0125%/]);
  expect(new URL(page.url()).searchParams.get("q")).toBe(text);
  await expect(page.getByRole("radio", { name: "Scatter" })).toBeChecked();
  await page.getByRole("radio", { name: "Bars" }).click();

  await button(page, "Save").click();
  await page.getByLabel("Name").fill("Value for money");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Saved queries" }).click();
  await page.getByRole("link", { name: "Value for money" }).click();
  await page.reload();
  await expect(editor).toHaveText(text);
  await expect(page.getByRole("heading", { name: "Value for money" })).toBeVisible();
  await expect(page.getByRole("radio", { name: "Bars" })).toBeChecked();
  await expectAccessible(page);

  await button(page, "Add to dashboard").click();
  await page.getByLabel("Dashboard name").fill("Weekly");
  await button(page, "Add").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Weekly");
  await expect(page.getByRole("listbox", { name: "Value for money: score" }).getByRole("option")).toHaveText([
    /large.*75%/,
    /small.*25%/,
  ]);
  await choose(page.getByRole("button", { name: "Time range" }), "Last 24 hours");
  await expect(page.getByRole("region", { name: "Value for money" })).toContainText("3 runs in 1 group");

  await page.getByRole("link", { name: "Dashboards" }).click();
  await button(page, "Delete Weekly").click();
  await button(page, "Delete").click();
  await expect(page.getByText("No dashboards")).toBeVisible();
});

test("a bucket opens exactly its runs", async ({ page, cabinet, open }) => {
  await importRuns(cabinet);
  await open("/analyze");
  const bars = page.getByRole("listbox", { name: "Runs by configuration" });
  await expect(bars.getByRole("option")).toHaveText(["team <b>two</b>: runs 7", "team*: runs 3", "Team*: runs 2"]);
  await expectAccessible(page);
  await bars.press("End");
  await bars.press("Enter");
  await expect(rowsOf(page, "Sessions")).toHaveCount(2);

  await choose(page.getByRole("button", { name: "Narrow by state" }), "timed_out");
  await expect(editorOf(page, "Filter")).toHaveText("preset:[Team* to Team*] state:timed_out");
  await expect(rowsOf(page, "Sessions")).toHaveCount(1);
  await expect(rowsOf(page, "Sessions").getByRole("link")).toHaveAttribute("href", "/console/runs/run-0");
  await expectAccessible(page);
  await page.goBack();
  await expect(rowsOf(page, "Sessions")).toHaveCount(2);

  await page.getByRole("link", { name: "Open as a query" }).click();
  await page.getByRole("searchbox", { name: "Find a field" }).fill("session");
  await page.getByRole("button", { name: "metric.sessionSeconds" }).click();
  await button(page, "Distribution").click();
  await expect(page.getByRole("listbox", { name: "Chart" }).getByRole("option")).toHaveText([
    /Median 1 min 1 s/,
    /Median 1 min,/,
  ]);
});

test("a dashboard is laid out by keyboard and by pointer, and a conflict loses nothing", async ({
  page,
  cabinet,
  open,
}) => {
  await importRuns(cabinet);
  const panels = ["One", "Two", "Three"].map((title) => ({ title, query: "| stats count()", width: 4 }));
  const { id } = await cabinet.call<{ id: string }>("POST", "/gg/dashboards", { name: "Mine", panels });
  await open(`/analyze/dashboards/${id}/edit`);

  await button(page, "Move One later").focus();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await page.getByRole("slider", { name: "Width of One" }).press("ArrowLeft");
  await page.getByRole("heading", { name: "Three" }).dragTo(page.getByRole("heading", { name: "Two" }));
  await page.getByRole("slider", { name: "Width of Three" }).dragTo(page.getByRole("slider", { name: "Width of Two" }));
  await button(page, "Remove Two").click();

  await button(page, "Add a panel").click();
  await page.getByLabel("Title").fill("Endings");
  await editorOf(page).fill("| stats count( by state");
  await button(page, "Save dashboard").click();
  await expect(page.getByRole("alert")).toContainText("panels[2].query");
  await editorOf(page).fill("| stats count() as runs by state | limit 5");
  await expect(
    page.getByRole("region", { name: "Endings" }).locator("svg text", { hasText: "timed_out" }),
  ).toBeVisible();
  await expectAccessible(page);

  await cabinet.call("PUT", `/gg/dashboards/${id}`, { name: "Theirs", panels });
  await button(page, "Save dashboard").click();
  await button(page, "Overwrite with mine").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Mine");
  const saved = await cabinet.call<{ panels: typeof panels }>("GET", `/gg/dashboards/${id}`);
  expect(saved.panels.map(({ title, width }) => `${title} ${width}`)).toEqual(["Three 8", "One 3", "Endings 6"]);
});

test("the failing tests example gives a rate by test and model", async ({ page, cabinet, open }) => {
  const at = new Date().toISOString();
  for (const [id, modelId, status] of [
    ["one", "acme/small", "failed"],
    ["two", "acme/small", "passed"],
    ["three", "acme/large", "passed"],
  ]) {
    const checks = [{ name: "unit", passed: status === "passed", tests: [{ name: "test_<b>add</b>", status }] }];
    const subject = { testCaseSlug: "pong", testCaseVersion: "1", harnessSlug: "gg", modelId };
    const times = { startedAt: at, finishedAt: at };
    await cabinet.call("POST", "/runs", {
      id,
      ...times,
      subject,
      status: { state: "completed" },
      validation: { checks },
    });
  }
  await open("/analyze/query");
  await button(page, "Failing tests").click();
  const rows = rowsOf(page, "Result");
  await expect(rows).toHaveText([/test_<b>add<\/b>acme\/small.*(0\.5|50%)/, /test_<b>add<\/b>acme\/large/]);
  await rows.last().getByRole("button").click();
  await expect(page.getByRole("table").getByRole("link")).toHaveAttribute("href", "/console/runs/three");
});
