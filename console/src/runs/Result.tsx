import type { Schemas } from "@/api/types";
import { unknown, usd } from "@/format/money";
import { moment, plural } from "@/format/text";
import { Card, Facts, Table, type Column } from "@/ui";
import { Checks } from "./Checks";
import { countCostLookups } from "./costLookups";
import { billed, elapsed, tokenCount } from "./figures";

type Props = { record: Schemas["RunRecord"] };

const tokenClasses = {
  uncachedInput: "Input",
  cachedInput: "Cached input",
  output: "Output",
  reasoning: "Reasoning",
} as const;

const spendColumns: Column<Schemas["ModelSpend"]>[] = [
  { header: "Model", cell: ({ modelId }) => (modelId ? <code>{modelId}</code> : <strong>All models</strong>) },
  ...Object.entries(tokenClasses).map(([key, header]): Column<Schemas["ModelSpend"]> => ({
    header,
    align: "end",
    cell: ({ tokens }) => (
      <>
        {tokenCount(tokens?.[key as keyof typeof tokenClasses])}
        {key === "uncachedInput" && Boolean(tokens?.cacheWrite) && (
          <div className="muted small">including {tokenCount(tokens?.cacheWrite)} written to cache</div>
        )}
      </>
    ),
  })),
  { header: "At list price", align: "end", cell: ({ cost }) => usd(cost?.comparable) },
  { header: "Billed", align: "end", cell: ({ cost }) => billed(cost) },
];

function describeCosts({ metrics }: Schemas["RunRecord"]): string {
  const { runnerLost, unpricedReplies } = metrics?.cost ?? {};
  const lookupCount = countCostLookups(metrics);
  const notes = [
    runnerLost && "The runner was lost. These figures are those of its last heartbeat, and so a lower bound.",
    unpricedReplies &&
      `The usage of ${plural(unpricedReplies, "call")} was not reported, so the tokens are a lower bound.`,
    lookupCount > 0 &&
      `The cost of ${plural(lookupCount, "request")} is not known until a look-up at OpenRouter succeeds.`,
  ].filter(Boolean);
  return notes.length > 0
    ? notes.join(" ")
    : "The list prices are those that the run was pinned to, so that runs compare whichever provider served them.";
}

function Costs({ record }: Props) {
  const { models = [], tokens, cost } = record.metrics ?? {};
  return (
    <Card flush title="Costs" description={describeCosts(record)}>
      <Table
        label="Costs"
        columns={spendColumns}
        rows={models.length === 1 ? models : [...models, { modelId: "", tokens, cost }]}
      />
    </Card>
  );
}

const errorsOf = ({ errors = {} }: Schemas["ProviderStat"]) =>
  Object.entries(errors).map(([type, turns]) => `${turns} ${type}`);

const providerColumns: Column<Schemas["ProviderStat"]>[] = [
  { header: "Provider", cell: ({ provider }) => provider ?? unknown },
  { header: "Model", cell: ({ modelId }) => <code>{modelId}</code> },
  { header: "Errors", cell: (stat) => errorsOf(stat).join(", ") || "None" },
  { header: "Calls", align: "end", cell: ({ calls }) => tokenCount(calls) },
  { header: "Stalls", align: "end", cell: ({ stalls = 0 }) => stalls },
  { header: "Cache misses", align: "end", cell: ({ cacheMisses = 0 }) => cacheMisses },
  { header: "Billed", align: "end", cell: ({ cost }) => usd(cost?.actual) },
];

function Providers({ record: { subject } }: Props) {
  // The server keeps a summary only if it has this shape.
  const stats = (subject?.ggSummary as Schemas["SessionSummary"] | null | undefined)?.providerStats;
  return (
    stats && (
      <Card flush title="Providers" description="Those that the run called.">
        <Table label="Providers" columns={providerColumns} rows={stats} />
      </Card>
    )
  );
}

function Circumstances({ record: { id, subject, metrics = {}, environment, startedAt, finishedAt } }: Props) {
  const stages = {
    Setup: metrics.setupSeconds,
    Session: metrics.sessionSeconds,
    Teardown: metrics.teardownSeconds,
    Checks: metrics.validationSeconds,
  };
  const facts = {
    Ran: `${moment(startedAt)} to ${moment(finishedAt)}`,
    Stages: Object.entries(stages)
      .flatMap(([stage, seconds]) => (seconds === undefined ? [] : `${stage} ${elapsed(seconds)}`))
      .join(" · "),
    Harness: [subject?.harnessSlug, subject?.harnessVersion].filter(Boolean).join(" "),
    Environment: [environment?.os, environment?.sandbox, environment?.containerImage].filter(Boolean).join(" · "),
    Id: <code>{id}</code>,
  };
  return (
    <Card title="Circumstances">
      <Facts facts={Object.fromEntries(Object.entries(facts).filter(([, value]) => value))} />
    </Card>
  );
}

/** What a finished run achieved, and what it took. */
export function Result({ record }: Props) {
  return (
    <>
      <Checks validation={record.validation} />
      <Costs record={record} />
      <Providers record={record} />
      <Circumstances record={record} />
    </>
  );
}
