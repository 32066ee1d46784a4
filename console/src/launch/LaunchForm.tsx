import { Play } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { defectsOf, messageAt } from "@/api/error";
import type { Defect, Schemas } from "@/api/types";
import { useDraft } from "@/editing";
import { plural } from "@/format/text";
import { Button, Card, ErrorNotice, Loaded, Message, Notice, NumberField, TextField } from "@/ui";
import { CaseRows } from "./CaseRows";
import { firstChoices, type Choices } from "./choices";
import { Fix } from "./Fix";
import { MemberRows } from "./MemberRows";
import { Plan } from "./Plan";
import { useLaunch } from "./useLaunch";

interface Props {
  cases: Schemas["CaseSummary"][];
  configs: Schemas["Config"][];
}

/** The choices of a launch beside its plan. They are kept on leaving, so that one can go and fix something. */
export function LaunchForm({ cases, configs }: Props) {
  const [params] = useSearchParams();
  const draft = useDraft(`launch?${params.toString()}`, { value: firstChoices(params, cases, configs), etag: "" });
  const [picking, setPicking] = useState(false);
  const { missing, plan, isCurrent, canLaunch, launch } = useLaunch(draft, configs, picking);
  const choices = draft.value;
  const defects = isCurrent ? defectsOf(plan.error) : [];
  function change(part: Partial<Choices>) {
    draft.set((before) => ({ ...before, ...part, idempotencyKey: undefined }));
    if (!launch.isPending) launch.reset();
  }
  const fix = (defect: Defect) => <Fix defect={defect} members={choices.members} />;
  return (
    // Enter in a field must not spend money, so only a press of the button launches.
    <form className="split" onSubmit={(event) => event.preventDefault()}>
      <div className="stack">
        {draft.restored && draft.dirty && (
          <Notice
            tone="accent"
            actions={
              <Button size="small" onPress={() => draft.reset()}>
                Start over
              </Button>
            }
          >
            These are the choices that you left here.
          </Notice>
        )}
        <CaseRows rows={choices.cases} cases={cases} defects={defects} onChange={(rows) => change({ cases: rows })} />
        <MemberRows
          title="Configurations"
          description="Add a row for each configuration or model to compare."
          refusal="This row cannot launch. The plan says why."
          onPicking={setPicking}
          rows={choices.members}
          configs={configs}
          defects={defects}
          onChange={(members) => change({ members })}
        />
        <Card>
          <div className="fields">
            <NumberField
              label="Run count"
              description="Of each row, on each case."
              value={choices.runs}
              error={messageAt(defects, "runs")}
              onChange={(runs) => change({ runs })}
            />
            <NumberField
              label="Budget"
              unit="USD"
              placeholder="None"
              description="A hard limit for the whole launch."
              value={choices.budget}
              error={messageAt(defects, "budget")}
              onChange={(budget) => change({ budget })}
            />
            <TextField
              label="Label"
              placeholder="None"
              description="Names it under Runs."
              value={choices.label}
              error={messageAt(defects, "label")}
              onChange={(label) => change({ label })}
            />
          </div>
        </Card>
      </div>
      <div className="sticky">
        <Card title="Plan" description="A dry run. Nothing is spent until you launch.">
          <div className="stack" aria-live="polite" aria-busy={!missing && !isCurrent}>
            {missing ? (
              <p className="muted">
                <Message text={missing} />
              </p>
            ) : defectsOf(plan.error).length > 0 ? (
              <ErrorNotice error={plan.error} action={fix} />
            ) : (
              <Loaded query={{ data: plan.error ? undefined : plan.data, error: plan.error, refetch: plan.refetch }}>
                {(result) => <Plan plan={result} />}
              </Loaded>
            )}
          </div>
          {!plan.error && <ErrorNotice error={launch.error} />}
          <Button
            variant="primary"
            icon={Play}
            isDisabled={!canLaunch}
            isPending={launch.isPending}
            onPress={({ target }) => target.closest("form")?.reportValidity() && plan.data && launch.mutate(plan.data)}
          >
            {canLaunch && plan.data ? `Launch ${plural(plan.data.jobs, "run")}` : "Launch"}
          </Button>
        </Card>
      </div>
    </form>
  );
}
