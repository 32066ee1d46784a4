import { useNavigate } from "react-router";
import { api, versioned } from "@/api/client";
import type { Schemas, Versioned } from "@/api/types";
import { useDraft, useSave } from "@/editing";
import { TextAreaControl, TextControl } from "@/editing/controls";
import { DraftForm } from "@/editing/DraftForm";
import { useDraftForm } from "@/editing/useDraftForm";
import { Card, toast } from "@/ui";
import { catalogChanged, readEntry } from "../entry";
import { sourceOf } from "../rates";
import { AliasFields } from "./AliasFields";
import { FillField } from "./FillField";
import { LogoField } from "./LogoField";
import { PolicyFields, PriceFields } from "./PricingFields";
import { Preview, usePreview } from "./Preview";
import { hasFilledRates, inputOf, storedValues, withRemedy, type ModelValues } from "./values";

interface Props {
  draftKey: string;
  saved: Versioned<ModelValues>;
  /** The stored logo. */
  logoUrl?: string | null;
}

const asForm = ({ value, etag }: Versioned<Schemas["ModelDetail"]>) => ({ value: storedValues(value), etag });

/** The form that adds or edits a catalog entry, beside the candidates that it would yield. */
export function ModelForm({ draftKey, saved, logoUrl }: Props) {
  const navigate = useNavigate();
  const draft = useDraft(draftKey, saved);
  const isNew = saved.etag === "";
  const { slug } = saved.value;
  const save = useSave(draft, {
    write: async (values, etag) => {
      const body = inputOf(values, draft.base.value);
      const params = { path: { slug }, header: { "If-Match": etag } };
      return asForm(
        await versioned(isNew ? api.POST("/models", { body }) : api.PUT("/models/{slug}", { params, body })),
      );
    },
    read: async () => asForm(await readEntry(slug)),
    onSaved: ({ value }) => {
      void catalogChanged();
      toast(`Saved ${value.name}.`);
      void navigate(`/models/${value.slug}`);
    },
  });
  const { form, jump } = useDraftForm(draft, save.defects, (path) => (path === "aliases" ? "aliases[0].slug" : path));
  const { control } = form;
  const preview = usePreview(draft.value);
  const filledSource = hasFilledRates(draft.value)
    ? sourceOf({ listPriceSource: "openrouter", listPriceProvider: draft.value.lastFill?.listPriceProvider ?? null })
    : undefined;
  return (
    <DraftForm
      draft={draft}
      save={save}
      onJump={jump}
      cancelTo={isNew ? "/models" : `/models/${slug}`}
      saveLabel="Save"
    >
      <div className="split">
        <div className="stack">
          <Card>
            <FillField control={control} draft={draft} isNew={isNew} />
            <div className="fields">
              <TextControl control={control} name="name" label="Display name" />
              <TextControl control={control} name="provider" label="Provider" />
              <TextControl control={control} name="slug" label="Catalog slug" mono isDisabled={!isNew} />
            </div>
            <LogoField control={control} draft={draft} storedUrl={logoUrl} />
            <TextAreaControl control={control} name="description" label="Description" description="Markdown." />
          </Card>
          <AliasFields control={control} />
          <PriceFields control={control} filledSource={filledSource} />
          <PolicyFields control={control} listing={preview.query.data} />
        </div>
        <div className="sticky">
          <Preview {...preview} onRemedy={(remedy) => draft.set((values) => withRemedy(values, remedy))} />
        </div>
      </div>
    </DraftForm>
  );
}
