import { Bars, BoxPlots, Lines, Scatter } from "@/charts";
import type { Format } from "@/charts/scales";
import { count } from "@/format/text";
import type { Slice } from "../api";
import { basisOf, bucketLabel, sliceLabel, useFormats } from "./labels";
import { costAndScore, counts, isTime, numeric, onFrontier, slicesOf, widthOf, withGaps } from "./shape";
import type { Bucket, Grouped, Measure } from "./shape";

/** What every chart of buckets takes. */
export interface ChartProps {
  label: string;
  grouped: Grouped;
  onDrill: (slices: Slice[]) => void;
}

type MeasureProps = ChartProps & { measure: Measure; format: Format };

const mostRows = 20;
const mostSeries = 8;

const valueOf = (bucket: Bucket | undefined, { index }: Measure) => bucket?.values[index]?.value;

/** Splits buckets by some of their keys, in the order in which they come. */
function split(buckets: Bucket[], from: number, to?: number): [Bucket, ...Bucket[]][] {
  return [...Map.groupBy(buckets, ({ key }) => JSON.stringify(key.slice(from, to))).values()] as [
    Bucket,
    ...Bucket[],
  ][];
}

/** Series in the order of their keys, so that a value has the same colour in every chart that has the same values. */
function inColourOrder(series: [Bucket, ...Bucket[]][]) {
  const name = ([{ key }]: [Bucket, ...Bucket[]]) => JSON.stringify(key.slice(1));
  return series.toSorted((a, b) => name(a).localeCompare(name(b)));
}

function Shown({ shown, of, what }: { shown: number; of: number; what: string }) {
  return of > shown && <p className="muted small">{`Drawn: ${count(shown)} of ${count(of)} ${what}.`}</p>;
}

/** Bars by the first key, with a colour for each value of the others where those are few. */
export function BarChart({ label, grouped, measure, format, onDrill }: MeasureProps) {
  const byOthers = inColourOrder(split(grouped.buckets, 1));
  const coloured = grouped.keys.length > 1 && byOthers.length > 1 && byOthers.length <= mostSeries / 2;
  const all = split(grouped.buckets, 0, coloured ? 1 : undefined);
  const rows = all.slice(0, mostRows);
  const series = coloured ? byOthers : [grouped.buckets];
  const cells = rows.map((row) => series.map((members) => row.find((bucket) => members.includes(bucket))));
  return (
    <>
      <Bars
        label={label}
        format={format}
        series={coloured ? byOthers.map(([first]) => bucketLabel(grouped, first, 1)) : [measure.name]}
        groups={rows.map(([first], row) => ({
          label: bucketLabel(grouped, first, 0, coloured ? 1 : undefined),
          values: (cells[row] ?? []).map((bucket) => ({
            value: valueOf(bucket, measure),
            note: bucket && measure.func !== "count" ? basisOf(bucket, measure) : undefined,
          })),
        }))}
        onSelect={(row, column) => {
          const bucket = cells[row]?.[column];
          if (bucket) onDrill(slicesOf(grouped, bucket));
        }}
      />
      <Shown shown={rows.length} of={all.length} what="groups" />
    </>
  );
}

/** A line over the first key for each value of the others. */
export function LineChart({ label, grouped, measure, format, onDrill }: MeasureProps) {
  const { field = "", interval } = grouped.keys[0] ?? {};
  const timed = grouped.buckets.filter(({ key }) => key[0]?.value !== undefined);
  const xOf = ({ key }: Bucket) => Number(key[0]?.value);
  const runs = (buckets: Bucket[]) => buckets.reduce((sum, { n }) => sum + n, 0);
  const all = split(timed, 1).sort((a, b) => runs(b) - runs(a));
  // A bucket that is not in the answer had no runs, unless the answer was cut.
  const empty = counts(measure) && !grouped.truncated ? 0 : undefined;
  const lines = inColourOrder(all.slice(0, mostSeries)).map((buckets) => ({
    label: grouped.keys.length > 1 ? bucketLabel(grouped, buckets[0], 1) : measure.name,
    points: withGaps(
      buckets.map((bucket) => ({ x: xOf(bucket), y: valueOf(bucket, measure) })),
      timed.map(xOf),
      interval ? widthOf(interval) : 0,
      empty,
    ),
  }));
  return (
    <>
      <Lines
        label={label}
        lines={lines}
        format={format}
        height={220}
        time={isTime(field)}
        utc
        formatX={(value) => sliceLabel({ field, value, interval })}
        onSelect={(value) => onDrill([{ field, value, interval }])}
      />
      <Shown shown={lines.length} of={all.length} what="series" />
      <Shown shown={runs(timed)} of={runs(grouped.buckets)} what="runs" />
    </>
  );
}

/** A box for each bucket's distribution. */
export function BoxChart({ label, grouped, measure, format, onDrill }: MeasureProps) {
  const buckets = grouped.buckets.slice(0, mostRows);
  const boxes = buckets.map((bucket) => {
    const { min, q1, median, q3, max } = bucket.values[measure.index]?.distribution ?? {};
    return { label: bucketLabel(grouped, bucket), note: basisOf(bucket, measure), min, q1, median, q3, max };
  });
  return (
    <>
      <BoxPlots
        label={label}
        boxes={boxes}
        format={format}
        onSelect={(row) => buckets[row] && onDrill(slicesOf(grouped, buckets[row]))}
      />
      <Shown shown={buckets.length} of={grouped.buckets.length} what="groups" />
    </>
  );
}

/** Score against cost with its frontier, or else the second number against the first. */
export function ScatterChart({ label, grouped, onDrill }: ChartProps) {
  const formatOf = useFormats();
  const { buckets, keys } = grouped;
  const tradeOff = costAndScore(grouped);
  const [x, y] = tradeOff ?? numeric(grouped);
  if (!x || !y) return null;
  const billed =
    x.field === "metric.cost" && tradeOff
      ? numeric(grouped).find(({ field, func }) => field === "metric.costActual" && func === x.func)
      : undefined;
  const places = buckets
    .map((bucket) => ({ x: valueOf(bucket, x), y: valueOf(bucket, y), bucket }))
    .sort((a, b) => bucketLabel(grouped, a.bucket).localeCompare(bucketLabel(grouped, b.bucket)));
  // Sums grow with a group's size, so they trade nothing off.
  const hasFrontier = tradeOff?.every(({ func }) => func !== "sum");
  const coloured = keys.length > 1 && split(buckets, 0, 1).length <= mostSeries;
  const points = places.map(({ bucket, ...place }) => ({
    ...place,
    secondX: billed && valueOf(bucket, billed),
    label: bucketLabel(grouped, bucket, coloured && place.x !== undefined && place.y !== undefined ? 1 : 0),
    series: coloured ? bucketLabel(grouped, bucket, 0, 1) : undefined,
    note: coloured ? `${bucketLabel(grouped, bucket, 0, 1)}, ${basisOf(bucket, y)}` : basisOf(bucket, y),
    frontier: hasFrontier && onFrontier(place, places),
  }));
  const costs = places.flatMap((place) => place.x ?? []);
  return (
    <>
      <Scatter
        {...{ label, points }}
        xTitle={x.name}
        secondXTitle={billed?.name}
        yTitle={y.name}
        formatX={formatOf(x)}
        formatY={formatOf(y)}
        logX={tradeOff && Math.max(...costs) > 20 * Math.min(...costs)}
        onSelect={(index) => places[index] && onDrill(slicesOf(grouped, places[index].bucket))}
      />
      {hasFrontier && points.length > 1 && (
        <p className="muted small">A filled point is on the frontier: no other is as cheap and scores as well.</p>
      )}
    </>
  );
}
