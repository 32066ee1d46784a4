import { expect, test } from "vitest";
import type { Schemas } from "@/api/types";
import { filled, inputOf, valuesOf, withRemedy } from "./values";

function listing(name: string, rate: number | null): Schemas["Listing"] {
  const rates = { inputPerMtok: rate, cachedInputPerMtok: rate, outputPerMtok: rate };
  return {
    id: `lab/${name}`,
    slug: `lab-${name}`,
    name,
    provider: "Lab",
    description: null,
    listPriceProvider: null,
    ...rates,
  };
}

const today = "2026-05-06";

test("a fill replaces the display fields, and leaves typed ids, the slug and the logo", () => {
  const typed = { slug: "own", aliases: [{ slug: "own", harnessFamily: "codex" as const }], providerLogoUrl: "logo" };
  const got = filled(valuesOf({ ...typed, name: "Old", description: "Old" }), listing("one", 2), today, true);
  expect(got).toMatchObject({
    ...typed,
    name: "one",
    description: "",
    listPriceOutputPerMtok: 2,
    listPriceAsOf: today,
  });
});

test("a second fill keeps nothing of the first model", () => {
  const [first, second] = [listing("one", 2), listing("two", null)];
  expect(filled(filled(valuesOf({}), first, today, true), second, today, true)).toEqual(
    filled(valuesOf({}), second, today, true),
  );
});

test("a listing without a rate leaves a typed price", () => {
  expect(filled(valuesOf({ listPriceInputPerMtok: 3 }), listing("one", null), today, true).listPriceInputPerMtok).toBe(
    3,
  );
});

test("a remedy changes only the keys of its patch", () => {
  const values = valuesOf({ name: "Kept", bannedProviders: ["A", "B"], maxInputPrice: 1 });
  const patched = withRemedy(values, { summary: "", patch: { bannedProviders: ["B"], quantizationFilter: false } });
  expect(inputOf(patched, values)).toEqual({
    ...inputOf(values, values),
    bannedProviders: ["B"],
    quantizationFilter: false,
  });
});

test("a logo's address replaces a logo that was given as SVG", () => {
  const values = valuesOf({ logoSvg: "<svg/>" });
  expect(inputOf(values, values).logoSvg).toBe("<svg/>");
  expect(inputOf({ ...values, providerLogoUrl: "address" }, values).logoSvg).toBeUndefined();
});

test("a second fill replaces the first one's id among typed ids, but never a stored entry's", () => {
  const first = filled(valuesOf({}), listing("one", 2), today, true);
  first.aliases.push({ slug: "typed", harnessFamily: "codex" });
  const refill = (isNew: boolean) => filled(first, listing("two", 3), today, isNew).aliases.map(({ slug }) => slug);
  expect(refill(true)).toEqual(["lab/two", "typed"]);
  expect(refill(false)).toEqual(["lab/one", "typed"]);
});

test("filled rates are left to the server, and an edited rate is sent", () => {
  const opened = valuesOf({});
  const values = filled(opened, listing("one", 2), today, true);
  expect(inputOf(values, opened)).toHaveProperty("listPriceFromOpenRouter", true);
  expect(inputOf(values, opened)).not.toHaveProperty("listPriceInputPerMtok");
  const edited = inputOf({ ...values, listPriceOutputPerMtok: 3 }, opened);
  expect(edited).toMatchObject({ listPriceInputPerMtok: 2, listPriceOutputPerMtok: 3 });
  expect(edited).not.toHaveProperty("listPriceFromOpenRouter");
});
