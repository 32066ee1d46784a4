import type { Schemas } from "@/api/types";
import { choose, expect, expectAccessible, test } from "./support/test";

type Detail = Schemas["ModelDetail"];

test("a model is added from OpenRouter, with its remedy previewed", async ({ page, cabinet, open }) => {
  await cabinet.call("DELETE", "/models/demo-commons-70b");
  await open("/models");
  await page.getByRole("link", { name: "Add model" }).click();
  const slug = page.getByRole("combobox", { name: "OpenRouter slug" });
  const fill = page.getByRole("button", { name: "Fill from OpenRouter" });

  await slug.fill("demo/unlisted");
  await slug.press("Tab");
  await fill.click();
  await expect(slug).toHaveAccessibleDescription(/OpenRouter does not list/);
  await expect(page.getByLabel("Display name")).toBeEmpty();

  await slug.fill("commons");
  await page.getByRole("option", { name: /Commons 70B/ }).click();
  await fill.click();
  await expect(page.getByLabel("Display name")).toHaveValue("Commons 70B");
  await expect(page.getByLabel("Model id 1", { exact: true })).toHaveValue("demo/commons-70b");
  await expect(page.getByLabel("Cached input")).toHaveValue("0.06");

  const preview = page.getByRole("region", { name: "Candidate preview" });
  await expect(preview).toContainText("A launch would be refused");
  await expectAccessible(page);
  await preview.getByRole("button").click();
  await expect(page.getByLabel("Input ceiling")).toHaveValue("0.3");
  await expect(preview.getByRole("table")).toContainText("Northwind");

  await page.getByRole("button", { name: "Add id" }).click();
  const second = page.getByLabel("Model id 2", { exact: true });
  await second.fill("demo/swift-mini");
  await choose(page.getByRole("button", { name: "Harness family 2" }), "Codex");
  await page.getByLabel("Provider logo").fill("not an address");
  await expect(page.getByLabel("Provider logo")).toHaveAttribute("aria-invalid", "true");
  await page.getByRole("button", { name: "Remove logo" }).click();
  await expect(page.getByLabel("Provider logo")).toBeEmpty();
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("alert").getByRole("button", { name: "aliases[1].slug" }).click();
  await expect(second).toBeFocused();
  await expect(second).toHaveAccessibleDescription(/already holds this alias/);
  await expectAccessible(page);
  await second.fill("commons");
  await expect(second).not.toHaveAttribute("aria-invalid");
  await second.press("Enter");

  await expect(page).toHaveURL(/\/models\/demo-commons-70b$/);
  expect(await cabinet.call<Detail>("GET", "/models/demo-commons-70b")).toMatchObject({
    aliases: [
      { slug: "demo/commons-70b", harnessFamily: "openrouter" },
      { slug: "commons", harnessFamily: "codex" },
    ],
    listPrice: { uncachedInput: 3e-7, cachedInput: 6e-8, output: 6e-7 },
    candidateCount: 1,
  });
});

test("a second fill and a developer provider decide what is saved", async ({ page, cabinet, open }) => {
  await cabinet.call("DELETE", "/models/demo-commons-70b");
  await open("/models/_new");
  const slug = page.getByRole("combobox", { name: "OpenRouter slug" });
  for (const id of ["demo/swift-mini", "demo/atlas-large", "demo/commons-70b"]) {
    await slug.fill(id);
    await slug.press("Tab");
    await page.getByRole("button", { name: "Fill from OpenRouter" }).click();
    await expect(page.getByLabel("Model id 1", { exact: true })).toHaveValue(id);
  }
  const price = page.getByRole("region", { name: "List price" });
  await expect(price).toContainText("OpenRouter’s models listing");
  const developer = page.getByRole("combobox", { name: "Developer provider" });
  await developer.fill("Summit");
  await developer.press("Tab");
  await expect(price).toContainText("OpenRouter, Summit’s rate");
  await expect(page.getByLabel("Input", { exact: true })).toHaveValue("0.55");
  await page.getByLabel("Banned providers").fill("Z.AI, Northwind");
  await page.getByRole("button", { name: "Save" }).click();

  await expect(page).toHaveURL(/\/models\/demo-commons-70b$/);
  expect(await cabinet.call<Detail>("GET", "/models/demo-commons-70b")).toMatchObject({
    aliases: [{ slug: "demo/commons-70b" }],
    listPriceSource: "openrouter",
    listPriceProvider: "Summit",
    bannedProviders: ["Z.AI", "Northwind"],
  });
});

test("a list price is sent only when it was changed, and as it was typed", async ({ page, open }) => {
  // Chromium shows the body of a cloned request only to a route.
  await page.route("**/models/demo-atlas-large", (route) => route.continue());
  async function save() {
    const sent = page.waitForRequest((request) => request.method() === "PUT");
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page).toHaveURL(/demo-atlas-large$/);
    return (await sent).postData();
  }
  await open("/models/demo-atlas-large/edit");
  await page.getByLabel("Banned providers").fill("Northwind");
  await expect(page.getByRole("listitem").filter({ hasText: "Northwind" })).toContainText("Banned");
  expect(await save()).not.toContain("listPrice");

  await page.getByRole("link", { name: "Edit" }).click();
  const input = page.getByLabel("Input", { exact: true });
  await input.fill("1,1");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(input).toBeFocused();
  await input.fill("1.1");
  expect(await save()).toContain('"listPriceInputPerMtok":1.1,"listPriceCachedInputPerMtok":0.24,');
  await expect(page.getByRole("region", { name: "List price" })).toContainText(/\$1\.10.*Entered by hand/);
});

test("unsaved work survives leaving, a reload and a failed save, and a conflict is shown", async ({
  page,
  cabinet,
  open,
}) => {
  const route = "/models/demo-swift-mini";
  const editElsewhere = async (provider: string) =>
    cabinet.call("PUT", route, { ...(await cabinet.call<Detail>("GET", route)).input, provider });
  await open(`${route}/edit`);
  const [name, save] = [page.getByLabel("Display name"), page.getByRole("button", { name: "Save" })];
  await name.fill("Mine");
  await page.getByRole("link", { name: "Runs" }).click();
  await page.getByRole("button", { name: "Keep editing" }).click();

  await editElsewhere("Theirs Inc");
  page.once("dialog", (dialog) => void dialog.accept());
  await page.reload();
  await expect(page.getByText("Your unsaved changes were restored.")).toBeVisible();
  await page.route(cabinet.url + route, (request) => request.abort(), { times: 1 });
  await save.click();
  await expect(page.getByRole("alert")).toContainText("Cabinet did not answer");
  await expect(name).toHaveValue("Mine");

  await save.click();
  await expect(page.getByRole("dialog").getByRole("cell")).toHaveText(["provider", "Demo", "Theirs Inc", "Demo"]);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Discard mine, use theirs" }).click();
  await expect(name).toHaveValue("Swift Mini");
  await expect(page.getByLabel("Provider", { exact: true })).toHaveValue("Theirs Inc");

  await name.fill("Mine again");
  await editElsewhere("Later Inc");
  await save.click();
  await page.getByRole("button", { name: "Overwrite with mine" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Mine again");

  await page.getByRole("link", { name: "Edit" }).click();
  await name.fill("Dropped");
  await page.getByRole("link", { name: "Cancel" }).click();
  await page.getByRole("button", { name: "Discard and leave" }).click();
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(name).toHaveValue("Mine again");
});

test("a model that only runs name is added from its page", async ({ page, cabinet, open }) => {
  const subject = { testCaseSlug: "greeting", testCaseVersion: "v1", harnessSlug: "codex", modelId: "lab/tuned-7" };
  const at = "2026-01-02T03:04:05Z";
  await cabinet.call("POST", "/runs", { subject, startedAt: at, finishedAt: at, status: { state: "completed" } });
  await expect.poll(() => cabinet.call<Schemas["ModelList"]>("GET", "/models")).toHaveProperty("models.length", 8);
  await open("/models");
  const row = page.getByRole("row", { name: /tuned-7/ });
  await expect(row).toContainText("Not curated");
  await row.getByRole("link").click();
  await expect(page).toHaveURL(/lab%2Ftuned-7$/);
  await page.reload();
  await page.getByRole("link", { name: "Add this model" }).click();
  await expect(page.getByRole("button", { name: "Harness family 1" })).toHaveText("Codex");
  await page.getByLabel("Display name").fill("Tuned 7");
  await page.getByLabel("Catalog slug").fill("tuned");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("region", { name: "Model ids" })).toContainText("lab/tuned-7Codex");
});
