import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/types";
import { unknown } from "@/format/money";
import { count, plural } from "@/format/text";
import { OutcomeBadge, runPath, type Outcome } from "@/runs/states";
import { LongTable, type Column } from "@/ui";
import type { Value } from "../api";
import type { ChartProps } from "./charts";
import { bucketLabel, formatOf, sliceLabel, useFormats, valueLabel } from "./labels";
import { slicesOf, type Bucket, type Measure } from "./shape";

const absent = <span className="muted">{unknown}</span>;

/** Makes headers distinct, which two aggregates of one name are not. */
function distinct<Row>(columns: Column<Row>[]): Column<Row>[] {
  const repeats = (header: string, before: number) =>
    columns.slice(0, before).filter((other) => other.header === header).length;
  return columns.map((column, index) => ({
    ...column,
    header: column.header + " ".repeat(repeats(column.header, index)),
  }));
}

const quantiles = ["min", "q1", "median", "q3", "max", "mean"] as const;

/** Every bucket with all its figures. A figure that rests on fewer runs than its bucket has says so. */
export function BucketTable({ label, grouped, onDrill, first }: ChartProps & { first: number }) {
  const formatOf = useFormats();
  const figure = (
    measure: Measure,
    header: string,
    read: (cell: Schemas["TcqCell"]) => number | undefined,
    basis = true,
  ) => ({
    header,
    align: "end" as const,
    cell: ({ values, n }: Bucket): ReactNode => {
      const cell = values[measure.index];
      const value = cell && read(cell);
      if (!cell || value === undefined) return absent;
      return (
        <>
          {basis && cell.contributing < n && (
            <span className="result-basis">{`${count(cell.contributing)} of ${count(n)}`}</span>
          )}
          <span title={String(value)}>{formatOf(measure)(value)}</span>
        </>
      );
    },
  });
  const runsColumn = (header: string): Column<Bucket> => ({
    header,
    align: "end",
    cell: (bucket) => (
      <button
        type="button"
        className="result-drill"
        aria-label={`Open the ${plural(bucket.n, "run")} of ${bucketLabel(grouped, bucket)}`}
        onClick={() => onDrill(slicesOf(grouped, bucket))}
      >
        {count(bucket.n)}
      </button>
    ),
  });
  const columns: Column<Bucket>[] = [
    ...grouped.keys.map(({ field }, index) => ({
      header: field,
      cell: (bucket: Bucket) => {
        const slice = slicesOf(grouped, bucket)[index];
        return slice && <span className={slice.value === undefined ? "muted" : undefined}>{sliceLabel(slice)}</span>;
      },
    })),
    ...(grouped.measures.some(({ func }) => func === "count") ? [] : [runsColumn("runs")]),
    ...grouped.measures.flatMap<Column<Bucket>>((measure) =>
      measure.func === "count"
        ? runsColumn(measure.name)
        : measure.func === "dist"
          ? quantiles.map((name, at) =>
              figure(
                measure,
                at === 0 && grouped.measures.length > 1 ? `${measure.name} min` : name,
                (cell) => cell.distribution?.[name],
                at === 0,
              ),
            )
          : [figure(measure, measure.name, (cell) => cell.value)],
    ),
  ];
  return (
    <div className="result-table">
      <LongTable label={label} columns={distinct(columns)} rows={grouped.buckets} first={first} />
    </div>
  );
}

type Run = Schemas["TcqDocument"];

const headers = new Map(
  Object.entries({
    model: "Model",
    score: "Score",
    "metric.cost": "List cost",
    "metric.costActual": "Billed",
    preset: "Configuration",
    case: "Case",
    "metric.sessionSeconds": "Session",
  }),
);

function written(field: string, value: Value | undefined): ReactNode {
  if (value === undefined) return absent;
  return typeof value === "number" ? <span title={String(value)}>{formatOf(field)(value)}</span> : valueLabel(value);
}

/** Runs, each linked to its page. The fields that the query names get columns beside the usual ones. */
export function RunTable({
  label,
  runs,
  fields = [],
  first,
}: {
  label: string;
  runs: Run[];
  fields?: string[];
  first: number;
}) {
  const named = fields.filter((field) => field !== "state" && field !== "finished" && !headers.has(field));
  const columns: Column<Run>[] = [
    {
      header: "Finished",
      cell: ({ fields: { id, finished } }) => (
        <Link to={runPath(String(id))} title={String(id)}>
          {typeof finished === "number" ? formatOf("finished")(finished) : id}
        </Link>
      ),
    },
    {
      header: "State",
      cell: ({ fields: { state } }) => <OutcomeBadge status={{ state: state as Outcome }} />,
    },
    ...[...new Set([...named, ...headers.keys()])]
      .filter((field) => runs.some((run) => Object.hasOwn(run.fields, field)))
      .map((field) => ({
        header: headers.get(field) ?? field,
        align: runs.some((run) => typeof run.fields[field] === "number") ? ("end" as const) : undefined,
        cell: (run: Run) => written(field, run.fields[field]),
      })),
  ];
  return (
    <div className="result-table">
      <LongTable label={label} columns={distinct(columns)} rows={runs} first={first} />
    </div>
  );
}
