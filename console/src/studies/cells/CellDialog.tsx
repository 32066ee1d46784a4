import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useSearchParams } from "react-router";
import { api, unwrap } from "@/api/client";
import type { Schemas } from "@/api/types";
import { usd } from "@/format/money";
import { moment, plural } from "@/format/text";
import { elapsed } from "@/runs/figures";
import { OutcomeBadge, runPath, type Outcome } from "@/runs/states";
import { Button, Card, Dialog, LinkButton, Loaded, Message, Notice, Table, type Column } from "@/ui";
import { Restart, Retry } from "../actions";
import { pathOf, type Study } from "../api";
import { obstacles, score } from "../words";
import { Diff } from "./Diff";

type Run = Schemas["ArmRunPoint"];

/** The key of the open cell, which the address holds as `?cell=`, and a way to open another or none. */
export function useOpenCell() {
  const [search, setSearch] = useSearchParams();
  const open = (key?: string) => setSearch(key ? { cell: key } : {}, { replace: true, preventScrollReset: true });
  return [search.get("cell"), open] as const;
}

/** A cell's key in an address. One that would share another's runs has no id. */
export const keyOf = (cell: Schemas["CoverageCell"]) => cell.id ?? `${cell.case}-${cell.member}`;

/** A cell of a study, and how a request names it. */
export interface Subject {
  study: Study;
  cell: Schemas["CoverageCell"];
  choice: Schemas["CellChoice"];
}

/** Why a cell is not moving, with the ways out. */
export function Obstacle({ study, cell: { stuck }, choice, name }: Subject & { name?: string }) {
  if (!stuck) return null;
  const { label, tone } = obstacles[stuck.kind];
  const link = (to: string, text: string) => (
    <LinkButton size="small" to={to}>
      {text}
    </LinkButton>
  );
  return (
    <Notice tone={tone} title={name ? `${label}: ${name}` : label}>
      <div className="stack stack-tight">
        <p>
          <Message text={stuck.message} />
        </p>
        <div className="row study-ways">
          {study.kind !== "comparisons" && tone === "danger" && <Retry {...{ study, choice }}>Retry</Retry>}
          {stuck.jobId && link(runPath(stuck.jobId), "See the job")}
          {stuck.kind === "unlaunchable" &&
            link(`/configs/${choice.combination?.ggConfigId ?? ""}`, "Open the configuration")}
          {stuck.kind === "budget" && link(`${pathOf(study.kind, study.id)}/edit`, "Raise the budget")}
        </div>
      </div>
    </Notice>
  );
}

/** Says that a cell's runs are not all of the current configuration, shows how they differ, and offers a restart. */
export function Makes({ study, cell, choice, makes, name }: Subject & { makes: Schemas["CellMake"][]; name?: string }) {
  if (!cell.mixed && !cell.outdated) return null;
  const title = cell.mixed ? "Mixed" : "Outdated";
  const restart = (
    <Restart {...{ study, choice }} whole={!cell.outdated}>
      Restart
    </Restart>
  );
  return (
    <>
      <Notice tone="warning" title={name ? `${title}: ${name}` : title} actions={restart}>
        {cell.mixed
          ? "These runs differ in their configuration or harness version, and the figures pool them."
          : "The configuration has changed since these runs."}
      </Notice>
      {makes.map(({ fingerprint, harnessVersion, runIds, current, differences }) => (
        <Diff
          key={`${fingerprint} ${harnessVersion ?? ""}`}
          title={`${plural(runIds.length, "run")} of ${current ? "the current" : "an earlier"} configuration`}
          description={`Fingerprint ${fingerprint.slice(0, 12)}${harnessVersion ? `, harness ${harnessVersion}` : ""}`}
          differences={differences}
          titles={["These runs", "Now"]}
        />
      ))}
    </>
  );
}

/** A cell's runs, each leading to its page. */
export function Runs({ runs, makes }: { runs: Run[]; makes: Schemas["CellMake"][] }) {
  if (runs.length === 0) return <p className="muted">No run counts here yet.</p>;
  const columns: Column<Run>[] = [
    { header: "Run", cell: (run) => <Link to={runPath(run.runId)}>Run&nbsp;{runs.indexOf(run) + 1}</Link> },
    { header: "Outcome", cell: ({ state }) => <OutcomeBadge status={{ state: state as Outcome }} /> },
    { header: "Score", align: "end", cell: (run) => score(run.score) },
    { header: "Comparable cost", align: "end", cell: ({ cost }) => usd(cost) },
    { header: "Billed", align: "end", cell: ({ billed }) => usd(billed) },
    { header: "Session", align: "end", cell: ({ sessionSeconds }) => elapsed(sessionSeconds) },
  ];
  const fingerprint: Column<Run> = {
    header: "Fingerprint",
    align: "end",
    cell: ({ runId }) => <code>{makes.find(({ runIds }) => runIds.includes(runId))?.fingerprint.slice(0, 12)}</code>,
  };
  return (
    <Card flush>
      <Table label="Counted runs" rows={runs} columns={makes.length > 1 ? [...columns, fingerprint] : columns} />
    </Card>
  );
}

/** The runs of a plan's or a ladder's cell, read again whenever its counts move. */
export function Holdings(subject: Subject) {
  const { study, cell } = subject;
  const route = study.kind === "plans" ? "/coverage-plans/{id}/cells/{cell}" : "/ladders/{id}/cells/{cell}";
  const query = useQuery({
    queryKey: ["studies", study.kind, study.id, cell],
    queryFn: () => unwrap(api.GET(route, { params: { path: { id: study.id, cell: cell.id ?? "" } } })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {({ runs, makes, launchIds, restartedAt }) => (
        <>
          <Runs
            makes={makes}
            runs={runs.map(({ id = "", status, score: earned, metrics }) => ({
              runId: id,
              state: status.state,
              score: earned ?? undefined,
              cost: metrics?.cost?.comparable ?? undefined,
              billed: metrics?.cost?.actual ?? undefined,
              sessionSeconds: metrics?.sessionSeconds,
            }))}
          />
          {launchIds.length > 0 && (
            <p className="row">
              Jobs are in flight in
              {launchIds.map((id, index) => (
                <Link key={id} to={`/launches/${id}`}>
                  {launchIds.length > 1 ? `launch ${index + 1}` : "this launch"}
                </Link>
              ))}
            </p>
          )}
          {restartedAt && <p className="muted small">Restarted on {moment(restartedAt)}.</p>}
          <Makes {...subject} makes={makes} />
        </>
      )}
    </Loaded>
  );
}

/** One cell over the page. */
export function CellDialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  return (
    <Dialog wide title={title} onClose={onClose} actions={<Button onPress={onClose}>Close</Button>}>
      {children}
    </Dialog>
  );
}

/** A cell's counts, in a sentence. */
export function Counts({ cell: { counted, desired, inFlight, remaining } }: Pick<Subject, "cell">) {
  const rest = [inFlight > 0 && `${inFlight} in flight`, remaining > 0 && `${remaining} not launched`].filter(Boolean);
  return <p className="muted">{[`${counted} of ${plural(desired, "run")} counted`, ...rest].join(", ")}.</p>;
}
