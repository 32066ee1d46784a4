import type { Schemas } from "@/api/types";
import { button, fill, region, tab } from "../configs/editor";
import { soloOf } from "../support/demo";
import { expect, expectAccessible, test } from "../support/test";
import { atlas, conduct, forge, headline, markup, members, spend, swift } from "./steps";

test("a configuration is duplicated, changed in one thing and compared", async ({ page, cabinet, open }) => {
  await open(`/configs/${(await soloOf(cabinet)).id}`);
  await page.getByRole("link", { name: "Try a change" }).click();
  await expect(page.getByText("This is a copy.")).toBeVisible();
  await fill(page, { Name: markup, Cost: "2" });
  await tab(page, "Agents").click();
  await button(page, "Save and compare").click();

  const change = region(page, `What ${markup} changes`);
  await expect(change).toContainText(/1 difference from Solo.*Cost0\.52$/);
  await fill(page, { "Runs per arm": "3" });
  await expectAccessible(page);
  await button(page, "Save comparison").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(`Solo or ${markup}`);
  await spend(page, "Launch", /6 runs in 2 cells.*Worst case\$15\.00/);
  await expect(button(page, "Launch…")).toBeDisabled();
  let runs = 0;
  await conduct(cabinet, 6, ({ ggCapabilitySet }) => ({
    quarters: ggCapabilitySet.limits?.maxCost === 2 ? 4 : runs++,
  }));
  await expect(headline(page)).toContainText("Complete");

  const arms = page.getByRole("table", { name: "Arms" }).getByRole("row");
  await expect(arms).toHaveText([/Arm/, /3 of 3Filled25%0 of 3/, /onerror.*3 of 3Filled100%3 of 3/]);
  await expect(region(page, `What ${markup} changes`)).toContainText(/1 difference.*Cost0\.52$/);
  await expect(page.getByRole("listbox", { name: "Session time" }).getByRole("option").first()).toContainText(
    "Least 15 s, Lower quartile 18 s, Median 21 s",
  );
  await expectAccessible(page);
  await arms.last().getByRole("link").click();
  await expect(page.getByRole("dialog").getByRole("link")).toHaveCount(3);
  await button(page, "Close").click();
  await tab(page, "Report").click();
  await expect(region(page, "Differences")).toContainText(`cannot tell ${markup} from Solo: they differ by 75 points`);
  await expect(page.locator("main img")).toHaveCount(0);
  await expectAccessible(page);
});

test("a launch's report follows its runs, and draws no unknown cost", async ({ page, cabinet, open }) => {
  const { launchId = "" } = await cabinet.call<Schemas["FanOutResult"]>("POST", "/gg/launches", {
    cases: ["greeting", "version-sort"].map((slug) => ({ slug, version: "v1" })),
    members: await members(cabinet, swift, forge, atlas),
    runs: 2,
  });
  await open(`/launches/${launchId}`);
  await tab(page, "Report").click();
  await expect(region(page, "Summary")).toContainText("12 runs still to finish");
  await expect(region(page, "Members")).toBeHidden();

  await conduct(cabinet, 12, ({ model, testCase }) => ({
    quarters: model === atlas || testCase === "greeting" ? 4 : model === forge ? 3 : 0,
    unpriced: model === forge,
  }));
  await expect(region(page, "Members").getByRole("row")).toHaveText([
    /pass@1pass@2/,
    /atlas.*4 runs.*100%/,
    /forge.*4 runs87\.5%.*50%50%— billed —/,
    /swift.*4 runs.*50%/,
  ]);
  const chart = region(page, "Score against cost");
  await expect(chart.getByRole("option")).toHaveText([/swift.*On the frontier/, /atlas.*On the frontier/]);
  await expect(chart).toContainText(/Not drawn, for lack of a figure: .*forge/);
  await expect(page.getByRole("list", { name: "Notes" })).toContainText("is unknown");
  await expectAccessible(page);
  await page.getByRole("gridcell", { name: "75%" }).click();
  await page.getByRole("link", { name: "Run 1" }).click();
  await expect(headline(page)).toContainText("Score75%");
});

test("a report shows outdated runs, missing runs and a differing bill", async ({ page, cabinet, open }) => {
  const { id } = await cabinet.call<{ id: string }>("POST", "/coverage-plans", {
    name: "Nightly",
    runsPerCell: 2,
    retryCount: 0,
    cases: ["greeting", "version-sort"].map((slug) => ({ slug, version: "v1" })),
    combos: await members(cabinet, swift, atlas),
  });
  await cabinet.call("POST", `/coverage-plans/${id}/fill`);
  let jobCount = 0;
  await conduct(cabinet, 8, ({ model }) =>
    ++jobCount === 8 ? "infrastructure" : { quarters: model === atlas ? 4 : 3 },
  );
  await open(`/configs/${(await soloOf(cabinet)).id}`);
  await fill(page, { Cost: "2" });
  await button(page, "Save").click();
  await expect.poll(async () => (await soloOf(cabinet)).capabilitySet.limits?.maxCost).toBe(2);

  await open(`/studies/plans/${id}?tab=report`);
  await expect(region(page, "Summary")).toContainText(
    /These figures are outdated.*atlas-large \(outdated\).*at list prices and .* as billed.*1 run left out could change/,
  );
  await expect(region(page, "Score against cost")).toContainText(/Billed cost per run: .*swift/);
  await expect(region(page, "Left out").getByRole("row").last()).toHaveText(/atlas.*175%100%/);
  await expect(region(page, `${swift} (outdated)`)).toContainText(/Cost0\.52$/);
  await expectAccessible(page);
});
