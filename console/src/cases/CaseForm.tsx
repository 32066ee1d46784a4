import { useIsMutating } from "@tanstack/react-query";
import { useNavigate } from "react-router";
import { api, unwrap } from "@/api/client";
import { queryClient } from "@/api/queries";
import type { Schemas } from "@/api/types";
import { useDraft, useSave } from "@/editing";
import { NumberControl, SwitchControl, TextAreaControl, TextControl } from "@/editing/controls";
import { DraftForm } from "@/editing/DraftForm";
import { useDraftForm } from "@/editing/useDraftForm";
import { Card, toast } from "@/ui";
import { FileFields, uploadKey } from "./FileFields";
import { CheckFields, VariantFields } from "./PartFields";
import { casePath } from "./queries";
import { bodyOf, controlPath, valuesAfter } from "./values";

/** The form that adds a version: of the case `from`, starting as its copy, or of a new case. */
export function CaseForm({ from }: { from?: Schemas["CaseVersion"] }) {
  const navigate = useNavigate();
  const draft = useDraft(from ? casePath(from) : "new-case", { value: valuesAfter(from ?? {}), etag: "" });
  const save = useSave(draft, {
    write: async (values) => {
      const path = { slug: values.slug.trim(), version: values.version.trim() };
      await unwrap(api.PUT("/test-cases/{slug}/versions/{version}", { params: { path }, body: bodyOf(values) }));
      return { value: { ...values, ...path }, etag: "" };
    },
    onSaved: ({ value }) => {
      void queryClient.resetQueries({ queryKey: ["cases"] });
      toast(`Added ${value.name} ${value.version}.`);
      void navigate(casePath(value));
    },
  });
  const { form, jump } = useDraftForm(draft, save.defects, (place) => controlPath(draft.value, place));
  const { control } = form;
  const isPending = useIsMutating({ mutationKey: uploadKey }) > 0 || save.isPending;
  return (
    <DraftForm
      draft={draft}
      save={{ ...save, isPending }}
      onJump={jump}
      cancelTo={from ? casePath(from) : "/cases"}
      saveLabel="Save version"
    >
      <div className="split">
        <div className="stack">
          <Card>
            <div className="fields">
              <TextControl control={control} name="name" label="Name" />
              <TextControl control={control} name="slug" label="Slug" mono isDisabled={Boolean(from)} />
              <TextControl control={control} name="version" label="Version" mono />
            </div>
            <TextAreaControl
              control={control}
              name="prompt"
              label="Prompt"
              rows={5}
              description="What the agent is told to do."
            />
          </Card>
          <Card title="Specs" description="Files in the workspace that describe the task.">
            <FileFields control={control} name="specs" noun="spec" />
          </Card>
          <Card
            title="Starting files"
            description="The workspace that the agent starts in. Upload images and archives."
          >
            <FileFields control={control} name="files" noun="file" />
          </Card>
          <CheckFields control={control} />
          <Card
            title="Solution"
            description="Files that a correct answer adds or replaces, or a solve.sh. The agent never sees them."
          >
            <FileFields control={control} name="solution" noun="solution file" />
            <TextAreaControl
              control={control}
              name="editable"
              label="Editable test files"
              rows={2}
              mono
              description="One glob pattern per line. Other changes to tests and their configuration are reverted before the checks."
            />
          </Card>
          <VariantFields control={control} />
        </div>
        <Card title="Environment">
          <TextAreaControl
            control={control}
            name="init"
            label="Setup command"
            rows={2}
            mono
            description="Runs before the agent starts."
          />
          <NumberControl
            control={control}
            name="maxRuntimeSeconds"
            label="Time limit"
            placeholder="3600"
            unit="seconds"
          />
          <NumberControl control={control} name="resources.cpus" label="Processors" placeholder="Default" />
          <NumberControl control={control} name="resources.memoryMb" label="Memory" placeholder="Default" unit="MiB" />
          <NumberControl control={control} name="resources.diskMb" label="Disk" placeholder="Default" unit="MiB" />
          <SwitchControl control={control} name="network" label="Allow the network" />
          <SwitchControl control={control} name="keepProcesses" label="Keep processes running for the checks" />
        </Card>
      </div>
    </DraftForm>
  );
}
