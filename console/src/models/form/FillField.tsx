import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import type { Control } from "react-hook-form";
import { api, unwrap } from "@/api/client";
import type { Draft } from "@/editing";
import { useBinding } from "@/editing/controls";
import { Button, ComboBox, useDebounced } from "@/ui";
import { filled, hasFilledRates, withListingRates, type ModelValues } from "./values";

interface Props {
  control: Control<ModelValues>;
  draft: Draft<ModelValues>;
  isNew: boolean;
}

const getToday = () => new Date().toISOString().slice(0, 10);

const fetchListing = (slug: string, providerPin: string) =>
  unwrap(api.GET("/models/openrouter", { params: { query: { slug, providerPin } } }));

/** Keeps filled rates equal to what a save would store, by reading them again when the developer provider changes. */
function useDeveloperRates(draft: Draft<ModelValues>) {
  const providerPin = useDebounced(draft.value.providerPin, 350);
  const id = hasFilledRates(draft.value) ? draft.value.lastFill?.id : undefined;
  const { data: listing } = useQuery({
    queryKey: ["openrouter-rates", id, providerPin],
    queryFn: () => fetchListing(id ?? "", providerPin),
    enabled: id !== undefined,
    gcTime: 0,
  });
  const applyRates = useEffectEvent(() => {
    if (!listing) return;
    draft.set((values) =>
      hasFilledRates(values) && values.lastFill?.id === listing.id
        ? withListingRates(values, listing, getToday())
        : values,
    );
  });
  useEffect(() => applyRates(), [listing]);
}

/** The OpenRouter slug, which searches OpenRouter's listing as one types, and the button that fills the form from it. */
export function FillField({ control, draft, isNew }: Props) {
  const field = useBinding<ModelValues, string>({ control, name: "openrouterSlug" });
  const q = useDebounced(field.value.slice(0, 200), 150);
  const search = useQuery({
    queryKey: ["openrouter", q],
    queryFn: ({ signal }) => unwrap(api.GET("/models/openrouter/search", { params: { query: { q } }, signal })),
    select: (found) => found.map(({ id, name }) => ({ id, label: name, description: id })),
    placeholderData: keepPreviousData,
    staleTime: 60_000,
  });
  const fill = useMutation({
    mutationFn: (slug: string) => fetchListing(slug, draft.value.providerPin),
    onSuccess: (listing) => draft.set((values) => filled(values, listing, getToday(), isNew)),
  });
  useDeveloperRates(draft);
  return (
    <div className="field-row">
      <ComboBox
        {...field}
        filtered
        label="OpenRouter slug"
        placeholder="Search OpenRouter, or paste an id"
        options={search.data ?? []}
        empty={search.error?.message ?? (search.isFetching ? "Searching…" : "OpenRouter lists nothing that matches.")}
        error={(fill.variables === field.value && fill.error?.message) || field.error}
      />
      <Button icon={Download} isPending={fill.isPending} onPress={() => fill.mutate(field.value)}>
        Fill from OpenRouter
      </Button>
    </div>
  );
}
