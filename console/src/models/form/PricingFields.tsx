import { memo } from "react";
import type { Control } from "react-hook-form";
import type { Schemas } from "@/api/types";
import { NumberControl, SwitchControl, TextAreaControl, TextControl, useBinding } from "@/editing/controls";
import { Card, ComboBox } from "@/ui";
import type { ModelValues } from "./values";

interface Props {
  control: Control<ModelValues>;
}

/** The list price and its date. `filledSource` says where the rates are from while they are those of a fill. */
export const PriceFields = memo(function PriceFields({ control, filledSource }: Props & { filledSource?: string }) {
  return (
    <Card
      title="List price"
      description={
        filledSource
          ? `USD per million tokens. Source: ${filledSource}. Change a rate to enter the price by hand.`
          : "USD per million tokens. What you enter stands until a refresh finds a rate; all four blank keeps the stored price."
      }
    >
      <div className="fields">
        <NumberControl control={control} name="listPriceInputPerMtok" label="Input" unit="USD" />
        <NumberControl control={control} name="listPriceCachedInputPerMtok" label="Cached input" unit="USD" />
        <NumberControl control={control} name="listPriceOutputPerMtok" label="Output" unit="USD" />
        <TextControl control={control} name="listPriceAsOf" label="As of" type="date" />
      </div>
    </Card>
  );
});

const suggest = (names: string[]) => [...new Set(names)].sort().map((id) => ({ id, label: id }));

/** The six settings that decide the candidate list. The listing's own providers and levels are suggested. */
export const PolicyFields = memo(function PolicyFields({
  control,
  listing,
}: Props & { listing: Schemas["CandidateList"] | undefined }) {
  const endpoints = [...(listing?.candidates ?? []), ...(listing?.excluded ?? [])];
  const empty = "OpenRouter lists none like that for this model.";
  return (
    <Card title="Providers" description="Which of OpenRouter’s providers may serve a run.">
      <div className="fields">
        <ComboBox
          {...useBinding<ModelValues, string>({ control, name: "providerPin" })}
          label="Developer provider"
          placeholder="The id’s author"
          description="Set it where OpenRouter spells the developer differently from the id."
          options={suggest(endpoints.map((endpoint) => endpoint.provider))}
          empty={empty}
        />
        <ComboBox
          {...useBinding<ModelValues, string>({ control, name: "nativeQuantization" })}
          label="Native quantization"
          placeholder="The highest declared"
          description="The level that every provider must serve while the filter is on."
          options={suggest(endpoints.map((endpoint) => endpoint.quantization).filter((level) => level !== "unknown"))}
          empty={empty}
        />
      </div>
      <SwitchControl
        control={control}
        name="quantizationFilter"
        label="Quantization filter"
        description="Switch it off for a closed model, whose precision nobody discloses."
      />
      <div className="fields">
        <NumberControl
          control={control}
          name="maxInputPrice"
          label="Input ceiling"
          unit="USD / Mtok"
          description="Used only while no developer endpoint is listed."
        />
        <NumberControl
          control={control}
          name="maxOutputPrice"
          label="Output ceiling"
          unit="USD / Mtok"
          description="Set both ceilings or neither."
        />
      </div>
      <div className="fields">
        <TextAreaControl
          control={control}
          name="bannedProviders"
          label="Banned providers"
          rows={2}
          description="Never used. One a line, or separated by commas."
        />
        <TextAreaControl
          control={control}
          name="unknownQuantizationProviders"
          label="Unknown-quantization providers"
          rows={2}
          description="Accepted although they declare no level. One a line, or separated by commas."
        />
      </div>
    </Card>
  );
});
