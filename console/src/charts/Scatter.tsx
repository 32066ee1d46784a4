import { scaleLog } from "d3-scale";
import { curveStepAfter, line } from "d3-shape";
import { Legend, seriesColor } from "./Legend";
import { Whisker, XAxis, YAxis, type Area } from "./marks";
import { Plot, type Target } from "./Plot";
import { compact, extent, fit, fromZero, isKnown, textWidth, tickCount, ticksOf, withInterval } from "./scales";
import type { Figure, Format } from "./scales";
import { useWidth } from "./useWidth";

/** A labelled point, with whiskers where both ends are known. */
export interface Point {
  label: string;
  x: Figure;
  y: Figure;
  /** Another measure of x, drawn as a diamond that a dashed line joins to the point. */
  secondX?: Figure;
  xLow?: Figure;
  xHigh?: Figure;
  yLow?: Figure;
  yHigh?: Figure;
  /** Points of one series share a colour, which the legend names. */
  series?: string;
  /** The frontier line joins such points, from left to right. */
  frontier?: boolean;
  /** Added to the tooltip, as in "12 runs". */
  note?: string;
}

interface Props {
  label: string;
  points: Point[];
  xTitle: string;
  /** What the points' `secondX` measures. */
  secondXTitle?: string;
  yTitle: string;
  formatX?: Format;
  formatY?: Format;
  /** Ignored where a point's x is 0 or less, which no such axis can hold. */
  logX?: boolean;
  /** The y axis reaches at least this far. */
  yMax?: number;
  height?: number;
  onSelect?: (point: number) => void;
}

function logAxis(values: Figure[], area: Area) {
  const [least, most] = extent(values.filter((value) => isKnown(value) && value > 0));
  const x = scaleLog([least / 1.5, most * 1.5], [area.left, area.right]).clamp(true);
  const wanted = tickCount(area.right - area.left);
  const led = (digits: string) => x.ticks().filter((value) => digits.includes(value.toExponential().charAt(0)));
  const steps = [x.ticks(), led("125")].find((values) => values.length <= wanted + 1) ?? led("1");
  return { x, steps };
}

function linearAxis(values: Figure[], area: Area) {
  const x = fromZero(values, [area.left, area.right]);
  return { x, steps: x.ticks(tickCount(area.right - area.left)) };
}

/** Puts each label at a free corner of its point. One with no free corner is left to the tooltip. */
function placeLabels(targets: Target[], area: Area) {
  const taken = targets.map(({ x, y }) => ({ x: x - 5, y, width: 10 }));
  return targets.flatMap(({ x, y, title }) => {
    const text = fit(title, 200);
    const width = textWidth([text]);
    const free = [-12, 13]
      .flatMap((rise) => [x + 7, x - 7 - width].map((left) => ({ x: left, y: y + rise, width })))
      .filter((spot) => spot.x >= area.left && spot.x + width <= area.right + 24 && spot.y < area.bottom)
      .find((a) => taken.every((b) => Math.abs(a.y - b.y) >= 12 || a.x > b.x + b.width || b.x > a.x + width));
    if (!free) return [];
    taken.push(free);
    return [{ text, y: free.y, x: free.x > x ? free.x : free.x + width, before: free.x < x }];
  });
}

/** A scatter plot. Points that lack a figure are named under it. */
export function Scatter({ label, points, xTitle, yTitle, logX, yMax, height = 360, onSelect, ...options }: Props) {
  const [ref, width] = useWidth();
  const { formatX = compact, formatY = compact, secondXTitle = "" } = options;
  const drawn = points
    .flatMap(({ x, y, ...rest }, index) => (isKnown(x) && isKnown(y) ? [{ ...rest, x, y, index }] : []))
    .sort((a, b) => a.x - b.x);
  const missing = points.filter(({ x, y }) => !isKnown(x) || !isKnown(y));
  const withSecondX = drawn.flatMap((point) =>
    isKnown(point.secondX) ? `${point.label} ${formatX(point.secondX)}` : [],
  );
  const series = [...new Set(points.flatMap((point) => point.series ?? []))];
  const [top, bottom] = [34, height - 40];
  const y = fromZero([yMax, ...drawn.flatMap((point) => [point.y, point.yLow, point.yHigh])], [bottom, top]);
  const yTicks = ticksOf(y.ticks(5), y, formatY);
  const area = { left: textWidth(yTicks.map((tick) => tick.text)) + 14, right: width - 24, top, bottom };
  const log = logX && drawn.length > 0 && drawn.every((point) => point.x > 0);
  const xs = drawn.flatMap((point) => [point.x, point.secondX, point.xLow, point.xHigh]);
  const { x, steps } = log ? logAxis(xs, area) : linearAxis(xs, area);
  const targets = drawn.map((point): Target => ({
    x: x(point.x),
    y: y(point.y),
    title: point.label,
    rows: [
      { name: yTitle, value: withInterval(formatY, point.y, point.yLow, point.yHigh) },
      { name: xTitle, value: withInterval(formatX, point.x, point.xLow, point.xHigh) },
      ...(isKnown(point.secondX) ? [{ name: secondXTitle, value: formatX(point.secondX) }] : []),
      ...[point.note, point.frontier && "On the frontier"].flatMap((name) => (name ? [{ name, value: "" }] : [])),
    ],
    select: onSelect && (() => onSelect(point.index)),
  }));
  const frontier = drawn.filter((point) => point.frontier).map((point): [number, number] => [x(point.x), y(point.y)]);
  return (
    <div className="chart" ref={ref}>
      {series.length > 1 && <Legend entries={series.map((name) => ({ label: name }))} />}
      {width > 0 && (
        <Plot {...{ label, width, height, targets }} highlight={(at) => <circle cx={at.x} cy={at.y} r={11} />}>
          <YAxis ticks={yTicks} area={area} title={yTitle} />
          <XAxis ticks={ticksOf(steps, x, formatX)} area={area} title={log ? `${xTitle} (log scale)` : xTitle} />
          <path className="chart-frontier" d={line().curve(curveStepAfter)(frontier) ?? undefined} />
          {drawn.map((point) => (
            <g
              key={point.index}
              className="chart-point"
              color={seriesColor(Math.max(0, series.indexOf(point.series ?? "")))}
            >
              <Whisker low={point.xLow} high={point.xHigh} place={x} at={y(point.y)} />
              <Whisker low={point.yLow} high={point.yHigh} place={y} at={x(point.x)} upright />
              {isKnown(point.secondX) && (
                <g className="chart-second" transform={`translate(${x(point.secondX)} ${y(point.y)})`}>
                  <line x2={x(point.x) - x(point.secondX)} />
                  <path d="M-5 0 0-5 5 0 0 5Z" />
                </g>
              )}
              <circle
                cx={x(point.x)}
                cy={y(point.y)}
                r={5}
                data-behind={(frontier.length > 0 && !point.frontier) || undefined}
              />
            </g>
          ))}
          {placeLabels(targets, area).map(({ text, before, ...at }, index) => (
            <text key={index} className="chart-label" {...at} dy="0.32em" textAnchor={before ? "end" : "start"}>
              {text}
            </text>
          ))}
        </Plot>
      )}
      {withSecondX.length > 0 && (
        <p className="muted small">
          ◇ {secondXTitle}: {withSecondX.join(", ")}.
        </p>
      )}
      {missing.length > 0 && (
        <p className="muted small">
          Not drawn, for lack of a figure: {missing.map((point) => point.label).join(", ")}.
        </p>
      )}
    </div>
  );
}
