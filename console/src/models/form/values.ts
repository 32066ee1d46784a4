import type { Schemas } from "@/api/types";
import { plainDecimal } from "@/format/decimal";

type ModelInput = Schemas["ModelInput"];

type LastFill = Omit<Schemas["Listing"], "name" | "provider" | "description">;

const priceKeys = [
  "listPriceInputPerMtok",
  "listPriceCachedInputPerMtok",
  "listPriceOutputPerMtok",
  "listPriceAsOf",
] as const;

/** What the form holds for an input. Every field is present, and a list of providers is one name a line. */
export function valuesOf(input: Partial<ModelInput>) {
  return {
    slug: input.slug ?? "",
    name: input.name ?? "",
    provider: input.provider ?? "",
    openrouterSlug: input.openrouterSlug ?? "",
    aliases: input.aliases ?? [{ slug: "", harnessFamily: "openrouter" }],
    description: input.description ?? "",
    providerLogoUrl: input.providerLogoUrl ?? "",
    logoSvg: input.logoSvg ?? "",
    providerPin: input.providerPin ?? "",
    quantizationFilter: input.quantizationFilter ?? true,
    nativeQuantization: input.nativeQuantization ?? "",
    maxInputPrice: input.maxInputPrice ?? null,
    maxOutputPrice: input.maxOutputPrice ?? null,
    bannedProviders: input.bannedProviders?.join("\n") ?? "",
    unknownQuantizationProviders: input.unknownQuantizationProviders?.join("\n") ?? "",
    listPriceInputPerMtok: input.listPriceInputPerMtok ?? null,
    listPriceCachedInputPerMtok: input.listPriceCachedInputPerMtok ?? null,
    listPriceOutputPerMtok: input.listPriceOutputPerMtok ?? null,
    listPriceAsOf: input.listPriceAsOf ?? "",
    /** The last fill. It is part of the draft, so that it survives a reload. */
    lastFill: null as LastFill | null,
  };
}

/** The model form's fields. */
export type ModelValues = ReturnType<typeof valuesOf>;

/** The form of a stored entry, showing its list price. */
export function storedValues({
  input,
  listPrice,
  listPriceAsOf,
}: Pick<Schemas["ModelDetail"], "input" | "listPrice" | "listPriceAsOf">): ModelValues {
  const perMtok = (perToken: number | undefined) =>
    perToken === undefined ? undefined : Number(plainDecimal(perToken, 6));
  return valuesOf({
    ...input,
    listPriceInputPerMtok: perMtok(listPrice?.uncachedInput),
    listPriceCachedInputPerMtok: perMtok(listPrice?.cachedInput),
    listPriceOutputPerMtok: perMtok(listPrice?.output),
    listPriceAsOf: listPriceAsOf ?? undefined,
  });
}

const lines = (text: string) => text.split("\n").filter((line) => line.trim());

/** The part of the form that decides the candidate list. */
export function policyOf(values: ModelValues) {
  const { openrouterSlug, aliases, providerPin, quantizationFilter, nativeQuantization } = values;
  return {
    openrouterSlug,
    aliases,
    providerPin,
    quantizationFilter,
    nativeQuantization,
    maxInputPrice: values.maxInputPrice ?? undefined,
    maxOutputPrice: values.maxOutputPrice ?? undefined,
    bannedProviders: lines(values.bannedProviders),
    unknownQuantizationProviders: lines(values.unknownQuantizationProviders),
  };
}

/** Whether the rates are those of the last fill, and so OpenRouter's and not the user's. */
export function hasFilledRates({ lastFill, ...values }: ModelValues): boolean {
  return (
    typeof lastFill?.inputPerMtok === "number" &&
    values.listPriceInputPerMtok === lastFill.inputPerMtok &&
    values.listPriceCachedInputPerMtok === lastFill.cachedInputPerMtok &&
    values.listPriceOutputPerMtok === lastFill.outputPerMtok
  );
}

/**
 * What to save. Filled rates are not sent: the server reads them again, for the model and the developer that are saved.
 * Other rates are sent only if they differ from `opened`, so that a save cannot undo a refresh.
 */
export function inputOf(values: ModelValues, opened: ModelValues): ModelInput {
  const { slug, name, provider, description, providerLogoUrl } = values;
  const input = { slug, name, provider, description, providerLogoUrl, ...policyOf(values) };
  const logoSvg = providerLogoUrl.trim() ? undefined : values.logoSvg;
  if (hasFilledRates(values)) return { ...input, logoSvg, listPriceFromOpenRouter: true };
  if (priceKeys.every((key) => values[key] === opened[key])) return { ...input, logoSvg };
  return {
    ...input,
    logoSvg,
    listPriceInputPerMtok: values.listPriceInputPerMtok ?? undefined,
    listPriceCachedInputPerMtok: values.listPriceCachedInputPerMtok ?? undefined,
    listPriceOutputPerMtok: values.listPriceOutputPerMtok ?? undefined,
    listPriceAsOf: values.listPriceAsOf,
  };
}

/** The form with a remedy's patch merged in. */
export function withRemedy(values: ModelValues, { patch }: Schemas["Remedy"]): ModelValues {
  const patched = Object.entries(valuesOf(patch)).filter(([key]) => key in patch);
  return { ...values, ...Object.fromEntries(patched) };
}

/**
 * The form after Fill from OpenRouter. It replaces the display fields and the rates. It sets the ids and a new entry's
 * slug only while they are blank, or still as the fill before left them.
 */
export function filled(values: ModelValues, listing: Schemas["Listing"], today: string, isNew: boolean): ModelValues {
  const next = {
    ...values,
    openrouterSlug: listing.id,
    name: listing.name,
    provider: listing.provider,
    description: listing.description ?? "",
  };
  const before = isNew ? values.lastFill : null;
  if (!values.slug.trim() || values.slug === before?.slug) next.slug = listing.slug;
  const alias = { slug: listing.id, harnessFamily: "openrouter" as const };
  next.aliases = values.aliases.every(({ slug }) => !slug.trim())
    ? [alias]
    : values.aliases.map((held) => (held.slug === before?.id ? alias : held));
  return withListingRates(next, listing, today);
}

/** The form with a listing's rates. A listing that has none clears those of an earlier fill, and leaves typed ones. */
export function withListingRates(values: ModelValues, listing: Schemas["Listing"], today: string): ModelValues {
  const { id, slug, inputPerMtok, cachedInputPerMtok, outputPerMtok, listPriceProvider } = listing;
  const lastFill = { id, slug, inputPerMtok, cachedInputPerMtok, outputPerMtok, listPriceProvider };
  const priced = inputPerMtok !== null;
  if (!priced && !hasFilledRates(values)) return { ...values, lastFill };
  return {
    ...values,
    lastFill,
    listPriceInputPerMtok: inputPerMtok,
    listPriceCachedInputPerMtok: cachedInputPerMtok,
    listPriceOutputPerMtok: outputPerMtok,
    listPriceAsOf: priced ? today : "",
  };
}
