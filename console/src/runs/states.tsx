import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { Schemas } from "@/api/types";
import { count } from "@/format/text";
import { Badge, type Tone } from "@/ui";

type State = Schemas["Job"]["state"];

const tones: Record<State, Tone> = {
  queued: "warning",
  pending: "warning",
  dispatched: "accent",
  starting: "accent",
  running: "accent",
  validating: "accent",
  storing: "accent",
  succeeded: "success",
  failed: "danger",
  canceled: "neutral",
};

/** How often a view of unfinished jobs asks again. */
export const pollMs = 4000;

/** Whether a job in this state is over. */
export function hasEnded(state: string): boolean {
  return ["succeeded", "failed", "canceled"].includes(state);
}

/** Whether any job of the launch is still to end. */
export function isUnfinished(launch: Schemas["LaunchProgress"] | undefined): boolean {
  return Object.entries(launch?.states ?? {}).some(([state, jobs]) => jobs > 0 && !hasEnded(state));
}

/** A launch with its jobs counted, kept current until they have all ended. */
export function launchQuery(id: string, everyMs = pollMs) {
  return queryOptions({
    queryKey: ["launches", id],
    queryFn: () => unwrap(api.GET("/gg/launches/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state }) => isUnfinished(state.data) && everyMs,
  });
}

/** A launch's label, or else what it runs. */
export function titleOf({ label, members, cases }: Schemas["LaunchRecord"]): string {
  const some = (names: string[]) => {
    const [first = "", ...others] = new Set(names);
    return others.length > 0 ? `${first} and ${others.length} more` : first;
  };
  return (
    label ??
    `${some(members.map((member) => member.ggPreset ?? member.modelId))} on ${some(cases.map(({ slug }) => slug))}`
  );
}

/** A job's state. */
export function StateBadge({ state }: { state: State }) {
  return <Badge tone={tones[state]}>{state}</Badge>;
}

/** How many jobs are in each state. */
export function StateCounts({ states }: { states: Record<string, number> }) {
  return (
    <div className="row">
      {Object.entries(tones).map(([state, tone]) => {
        const jobs = states[state] ?? 0;
        return jobs > 0 && <Badge key={state} tone={tone}>{`${count(jobs)} ${state}`}</Badge>;
      })}
    </div>
  );
}

/** Where a run, or the job of the same id, is shown. */
export function runPath(id: string): string {
  return `/runs/${encodeURIComponent(id)}`;
}

/** How a run can end. */
export type Outcome = Schemas["RunStatus"]["state"];

/** The colour of each outcome. The last two are not the model's doing. */
export const outcomeTones: Record<Outcome, Tone> = {
  completed: "success",
  limit_exceeded: "warning",
  timed_out: "warning",
  catastrophic: "danger",
  harness_error: "danger",
  hung: "danger",
  infrastructure: "neutral",
  canceled: "neutral",
};

/** How a run ended. */
export function OutcomeBadge({ status }: { status: Schemas["RunStatus"] }) {
  return (
    <Badge tone={outcomeTones[status.state]} title={status.detail}>
      {status.stoppedByBudget ? "stopped by budget" : status.state.replace("_", " ")}
    </Badge>
  );
}
