import type { Schemas } from "@/api/types";
import { soloOf } from "./support/demo";
import { serve } from "./support/programs";
import { test as base, choose, expect, expectAccessible } from "./support/test";

const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  cabinet: async ({}, use) => {
    const cabinet = await serve("--demo", "--runners", "1");
    await use(cabinet);
    await cabinet.stop();
  },
});

test("a launch is rescored, and a run and its rescore link to each other", async ({ page, cabinet, open }) => {
  test.slow();
  const pushCase = (version: string, command: string, prompt = "Look around.") =>
    cabinet.call("PUT", `/test-cases/exists/versions/${version}`, {
      name: "Exists",
      prompt,
      files: { "given.txt": "text\n" },
      checks: [{ name: "exists", command }],
    });
  await pushCase("v1", "test -f gvien.txt");
  const solo = await soloOf(cabinet);
  const ggSlotModels = Object.fromEntries(solo.launchInputs.map(({ name }) => [name, "mock/default"]));
  const { launchId = "" } = await cabinet.call<Schemas["FanOutResult"]>("POST", "/gg/launches", {
    cases: [{ slug: "exists", version: "v1" }],
    members: [{ ggConfigId: solo.id, ggSlotModels }],
    runs: 1,
  });
  await pushCase("v2", "test -f given.txt");
  await pushCase("v3", "test -f given.txt", "Another task.");

  await open(`/launches/${launchId}`);
  await page.getByRole("button", { name: "Rescore" }).click({ timeout: 60_000 });
  const dialog = page.getByRole("dialog", { name: "Rescore this launch?" });
  await expect(dialog).toContainText("The versions differ in prompt");
  await expect(dialog.getByRole("button", { name: "Rescore runs" })).toBeDisabled();
  await choose(dialog.getByRole("button", { name: "Test case" }), "exists");
  await choose(dialog.getByRole("button", { name: "Version" }), "v2");
  await expect(dialog.getByRole("table")).toContainText("exists · v1v210");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Rescore runs" }).click();

  await expect(page.getByRole("link", { name: "the original launch" })).toBeVisible();
  await expect(page.getByText("1 succeeded")).toBeVisible({ timeout: 60_000 });
  await page.getByRole("tab", { name: "Report" }).click();
  await expect(page.getByText("These figures use the new scores of 1 rescored run.")).toBeVisible();

  await open(`/runs/${launchId}-0`);
  await expect(page.locator(".run-headline")).toContainText("Score0%");
  await page.getByRole("link", { name: "100% against v2" }).click();
  await expect(page.locator(".run-headline")).toContainText("Score100%");
  await expect(page.getByRole("button", { name: "Launch again" })).toHaveCount(0);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Delete rescore" }).click();
  await page.getByRole("alertdialog").getByRole("button", { name: "Delete rescore" }).click();
  await expect(page.locator(".run-headline")).toContainText("Score0%");
  await expect(page.getByText("This run has been rescored")).toHaveCount(0);
});
