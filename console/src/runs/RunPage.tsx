import { useQuery } from "@tanstack/react-query";
import { Link, useParams, useSearchParams } from "react-router";
import { casePath } from "@/cases/queries";
import { usd } from "@/format/money";
import { moment } from "@/format/text";
import { Monitor } from "@/monitor/Monitor";
import { Loaded, Notice, PageHeader, Tabs } from "@/ui";
import { Changes } from "./Changes";
import { billed, caseOf, elapsed, scoreOf } from "./figures";
import { Pin, PinnedSet } from "./Pin";
import { runQuery, type Run } from "./queries";
import { Result } from "./Result";
import { RunActions } from "./RunActions";
import { OutcomeBadge, outcomeTones, runPath, StateBadge } from "./states";
import "./runs.css";

function Origin({ run: { job, record } }: { run: Run }) {
  if (!job)
    return (
      record &&
      `${caseOf(record.subject)} · imported by ${record.account ?? ""} · finished ${moment(record.finishedAt)}`
    );
  return (
    <>
      <Link to={casePath({ slug: job.testCaseSlug, version: job.testCaseVersion })}>{caseOf(job)}</Link>
      {" · "}
      <Link to={`/launches/${job.launchId}`}>Launch</Link>
      {` by ${job.account}, ${moment(job.launchedAt)} · repeat ${job.repeat + 1}, attempt ${job.attempt + 1}`}
    </>
  );
}

function Headline({ run: { job, record } }: { run: Run }) {
  const checks = record?.validation?.checks ?? [];
  const figures = {
    State: record ? <OutcomeBadge status={record.status} /> : job && <StateBadge state={job.state} />,
    Model: <code>{record?.subject?.modelId ?? job?.modelId}</code>,
    ...(record
      ? {
          Score: scoreOf(record),
          ...(checks.length > 0 && {
            "Checks passed": `${checks.filter(({ passed }) => passed).length} of ${checks.length}`,
          }),
          Billed: billed(record.metrics?.cost),
          Time: elapsed(record.metrics?.runTimeSeconds),
        }
      : !job?.rescoreOf && { "Cost ceiling": job?.maxCost === undefined ? "None" : usd(job.maxCost) }),
  };
  return (
    <dl className="card run-headline">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Remarks({ run: { job, record } }: { run: Run }) {
  const detail = record?.status.detail ?? job?.detail;
  const uncounted = record && !record.counted;
  if (!detail && !uncounted && !job?.retryJobId) return null;
  return (
    <Notice tone={record && outcomeTones[record.status.state] === "danger" ? "warning" : "neutral"} title={detail}>
      {uncounted && "This run does not count as the model’s result. "}
      {job?.retryJobId && <Link to={runPath(job.retryJobId)}>Open the attempt that replaces it</Link>}
    </Notice>
  );
}

function RescoreLinks({ run: { job, record } }: { run: Run }) {
  if (job?.rescoreOf)
    return (
      <Notice tone="neutral">
        This is a rescore of a stored workspace, with no model call.{" "}
        <Link to={runPath(job.rescoreOf)}>Open the original run</Link>
      </Notice>
    );
  return (
    record?.rescores && (
      <Notice tone="neutral" title="This run has been rescored, and its launch’s report uses the latest score.">
        {record.rescores.map((link) => (
          <p key={link.id}>
            <Link to={runPath(link.id)}>{`${scoreOf(link)} against ${link.testCaseVersion}`}</Link>
          </p>
        ))}
      </Notice>
    )
  );
}

function Views({ id, run: { job, record } }: { id: string; run: Run }) {
  const [params, setParams] = useSearchParams();
  const set = record?.subject?.ggCapabilitySet;
  const session = job?.rescoreOf ? undefined : job;
  const views = [
    session && { id: "monitor", label: "Monitor", content: <Monitor key={id} jobId={id} /> },
    record && { id: "result", label: "Result", content: <Result record={record} /> },
    session &&
      record && { id: "changes", label: "Changes", content: <Changes id={id} artifacts={record.artifacts ?? []} /> },
    session
      ? { id: "pinned", label: "Pinned", content: <Pin jobId={id} /> }
      : set && { id: "pinned", label: "Pinned", content: <PinnedSet set={set} /> },
  ].filter((view) => view !== undefined);
  const shown = views.find((view) => view.id === params.get("view")) ?? views[0];
  return (
    shown && (
      <div className="run-views">
        <Tabs
          label="Run"
          tabs={views}
          selected={shown.id}
          onChange={(view) => setParams({ ...Object.fromEntries(params), view })}
        >
          {shown.content}
        </Tabs>
      </div>
    )
  );
}

/** /runs/:id, for a job in flight, a finished run or an import. `?view=` picks the tab. */
export function Component() {
  const { id = "" } = useParams();
  const query = useQuery(runQuery(id));
  const run = query.data;
  const subject = run?.job ?? run?.record?.subject;
  return (
    <div className="page">
      <PageHeader
        title={subject ? `${subject.ggPreset ?? subject.modelId ?? ""} on ${subject.testCaseSlug ?? ""}` : "Run"}
        description={run && <Origin run={run} />}
        back={{ to: "/runs", label: "Runs" }}
        actions={run && <RunActions key={id} id={id} run={run} />}
      />
      <Loaded query={query}>
        {(loaded) => (
          <>
            <Headline run={loaded} />
            <Remarks run={loaded} />
            <RescoreLinks run={loaded} />
            <Views id={id} run={loaded} />
          </>
        )}
      </Loaded>
    </div>
  );
}
