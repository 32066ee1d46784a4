import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { ListChecks, SearchX, X } from "lucide-react";
import { useMemo, useState } from "react";
import { Link, NavigationType, useLocation, useNavigationType, useSearchParams } from "react-router";
import { api, page } from "@/api/client";
import { casesQuery, modelsQuery } from "@/api/queries";
import type { Schemas } from "@/api/types";
import { moment } from "@/format/text";
import { Badge, Button, Card, ComboBox, EmptyState, Loaded, Select, Table, useDebounced, type Column } from "@/ui";
import { billed, caseOf, elapsed, scoreOf } from "./figures";
import { LaunchAgain } from "./LaunchAgain";
import { byCursor, More } from "./More";
import { OutcomeBadge, outcomeTones, pollMs, runPath, type Outcome } from "./states";
import "./runs.css";

function formatScores(record: Schemas["RunRecord"]): string {
  const latest = record.rescores?.at(-1);
  return scoreOf(record) + (latest ? `, rescored ${scoreOf(latest)}` : "");
}

const columns: Column<Schemas["RunRecord"]>[] = [
  {
    header: "Run",
    cell: ({ id = "", subject, launchId }) => (
      <>
        <Link to={runPath(id)}>{subject?.ggPreset ?? subject?.harnessSlug}</Link> {!launchId && <Badge>imported</Badge>}
      </>
    ),
  },
  { header: "Model", cell: ({ subject }) => <code>{subject?.modelId}</code> },
  { header: "Test case", cell: ({ subject }) => caseOf(subject) },
  { header: "Outcome", cell: ({ status }) => <OutcomeBadge status={status} /> },
  { header: "Score", align: "end", cell: formatScores },
  { header: "Billed", align: "end", cell: ({ metrics }) => billed(metrics?.cost) },
  { header: "Time", align: "end", cell: ({ metrics }) => elapsed(metrics?.runTimeSeconds) },
  { header: "Finished", align: "end", cell: ({ finishedAt }) => <span className="muted">{moment(finishedAt)}</span> },
  {
    header: "Actions",
    hideHeader: true,
    align: "end",
    cell: ({ id = "", launchId, rescoreOf }) => launchId && !rescoreOf && <LaunchAgain jobId={id} compact />,
  },
];

const outcomes = [
  { id: "", label: "Any" },
  ...Object.keys(outcomeTones).map((id) => ({ id, label: id.replace("_", " ") })),
];

type Filter = Partial<Record<"testCase" | "model" | "state" | "launch", string>>;

function Filters({ filter, onChange }: { filter: Filter; onChange: (filter: Filter) => void }) {
  const [cases, models] = [useQuery(casesQuery).data, useQuery(modelsQuery).data];
  const caseOptions = useMemo(() => cases?.map(({ slug }) => ({ id: slug, label: slug })) ?? [], [cases]);
  const modelOptions = useMemo(
    () =>
      models?.flatMap(({ name, aliases }) =>
        aliases.map(({ slug }) => ({ id: slug, label: slug, description: name })),
      ) ?? [],
    [models],
  );
  const set = (key: keyof Filter) => (value: string) => onChange({ ...filter, [key]: value });
  return (
    <div className="fields">
      {filter.launch ? (
        <p className="run-filter-note">
          Of <Link to={`/launches/${encodeURIComponent(filter.launch)}`}>one launch</Link>
        </p>
      ) : (
        <>
          <ComboBox
            label="Test case"
            placeholder="Any"
            options={caseOptions}
            value={filter.testCase ?? ""}
            onChange={set("testCase")}
          />
          <ComboBox
            label="Model"
            placeholder="Any"
            options={modelOptions}
            value={filter.model ?? ""}
            onChange={set("model")}
          />
        </>
      )}
      <Select label="Outcome" options={outcomes} value={filter.state ?? ""} onChange={set("state")} />
    </div>
  );
}

/** The recorded runs, the last to finish first, with their filters in the address. */
export function Finished() {
  const [params, setParams] = useSearchParams();
  // The address follows a render later, which is too late for a field that is being typed into.
  const [filter, setFilter] = useState<Filter>(() => Object.fromEntries(params));
  const { key } = useLocation();
  const [arrival, setArrival] = useState(key);
  if (useNavigationType() !== NavigationType.Replace && arrival !== key) {
    setArrival(key);
    setFilter(Object.fromEntries(params));
  }
  function change(next: Filter) {
    const filled = Object.entries(next).filter(([, value]) => value);
    setFilter(Object.fromEntries(filled));
    setParams(filled, { replace: true });
  }
  const { testCase, model, state, launch } = useDebounced(filter, 250);
  const query = { testCase, model, state: state as Outcome | undefined, launch, limit: 50 };
  const runs = useInfiniteQuery({
    queryKey: ["launches", "finished", query],
    queryFn: ({ pageParam }) => page(api.GET("/runs", { params: { query: { ...query, cursor: pageParam } } })),
    refetchInterval: ({ state }) => state.data?.pages.length === 1 && pollMs,
    ...byCursor,
  });
  const filtered = Object.keys(filter).length > 0;
  const clear = (
    <Button size="small" icon={X} onPress={() => change({})}>
      Clear filters
    </Button>
  );
  return (
    <>
      <Card flush title="Finished" description="The last to finish comes first." actions={filtered && clear}>
        <div className="run-filters">
          <Filters filter={filter} onChange={change} />
        </div>
        <Loaded query={runs}>
          {({ pages }) => {
            const rows = pages.flatMap(({ value }) => value);
            if (rows.length > 0)
              return <Table label="Finished runs" columns={columns} rows={rows} rowKey={({ id = "" }) => id} />;
            return filtered ? (
              <EmptyState icon={SearchX} title="No run matches">
                A test case and a model must be given in full.
              </EmptyState>
            ) : (
              <EmptyState icon={ListChecks} title="No run has finished yet">
                Start one with New run. You see the plan before anything is spent.
              </EmptyState>
            );
          }}
        </Loaded>
      </Card>
      <More query={runs} />
    </>
  );
}
