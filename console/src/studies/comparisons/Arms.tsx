import { Fragment } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/types";
import { BoxPlots, compact } from "@/charts";
import { unknown, usd } from "@/format/money";
import { percent, plural } from "@/format/text";
import { elapsed, tokenCount } from "@/runs/figures";
import { Card, Table, type Column } from "@/ui";
import { combinationOf, type Study } from "../api";
import { CellDialog, Counts, Makes, Obstacle, Runs, useOpenCell } from "../cells/CellDialog";
import { Diff } from "../cells/Diff";
import { Figure, Progress, StatusBadge } from "../parts";
import { cellStatus, roughly, score } from "../words";

type Arm = Schemas["ArmResult"];

const labelOf = ({ arm }: Arm) => arm.label ?? "";

const metrics = [
  { key: "cost", title: "Comparable cost", format: roughly },
  { key: "billed", title: "Billed cost", format: roughly },
  { key: "sessionDuration", title: "Session time", format: elapsed },
  { key: "tokens", title: "Tokens", format: compact },
] as const;

const billedHeader = "Median billed";

const columns: Column<Arm>[] = [
  {
    header: "Arm",
    cell: ({ arm }) => (
      <div className="study-name">
        <Link to={`?cell=${encodeURIComponent(arm.id ?? "")}`} replace preventScrollReset>
          {arm.label}
        </Link>
        <p className="muted small">{[arm.ggConfigName, arm.model].filter(Boolean).join(" · ")}</p>
      </div>
    ),
  },
  { header: "Runs", cell: (arm) => <Progress done={arm.nObserved} inFlight={arm.inFlight} total={arm.nDesired} /> },
  { header: "Status", cell: ({ cell }) => <StatusBadge status={cellStatus(cell)} /> },
  { header: "Mean score", align: "end", cell: (arm) => score(arm.score?.meanFraction) },
  {
    header: "Full marks",
    align: "end",
    cell: ({ passRate: rate }) =>
      rate ? (
        <Figure
          value={`${rate.passed} of ${rate.n}`}
          note={`${percent(rate.wilsonLow)} to ${percent(rate.wilsonHigh)}`}
        />
      ) : (
        unknown
      ),
  },
  {
    header: "Median cost",
    align: "end",
    cell: ({ cost }) =>
      cost ? (
        <Figure value={roughly(cost.median)} note={`${roughly(cost.ciLow)} to ${roughly(cost.ciHigh)}`} />
      ) : (
        usd(cost)
      ),
  },
  { header: billedHeader, align: "end", cell: ({ billed }) => roughly(billed?.median) },
  { header: "Tool calls in all", align: "end", cell: ({ diagnostics }) => tokenCount(diagnostics.toolCalls) },
];

/** A comparison's arms: their figures, their spread, and what sets them apart. */
export function Arms({ study, comparison: { arms, ratios } }: { study: Study; comparison: Schemas["Comparison"] }) {
  const [key, open] = useOpenCell();
  const [first, ...others] = arms;
  const billedDiffers = arms.some((arm) => arm.billedDiffers);
  const shownColumns = columns.filter(({ header }) => billedDiffers || header !== billedHeader);
  const shownMetrics = metrics.filter((metric) => billedDiffers || metric.key !== "billed");
  const opened = arms.find(({ arm }) => arm.id === key);
  const subjectOf = (arm: Arm) => ({
    study,
    cell: arm.cell,
    choice: { combination: combinationOf(arm.arm) },
    name: labelOf(arm),
  });
  const inOrder = ({ runIds, runPoints }: Arm) =>
    runPoints.toSorted((a, b) => runIds.indexOf(a.runId) - runIds.indexOf(b.runId));
  return (
    <>
      <Card flush title="Arms" description="Under a figure is its 95% interval. Open an arm for its runs.">
        <Table label="Arms" rows={arms} columns={shownColumns} />
      </Card>
      {arms.map((arm) => (
        <Fragment key={arm.arm.id}>
          <Obstacle {...subjectOf(arm)} />
          <Makes {...subjectOf(arm)} makes={arm.makes} />
        </Fragment>
      ))}
      {arms.some(({ nObserved }) => nObserved > 0) && (
        <div className="study-plots">
          {shownMetrics.map(({ key: metric, title, format }) => {
            const ratio = metric !== "tokens" && metric !== "billed" && ratios?.[metric];
            return (
              <Card
                key={metric}
                title={title}
                description={
                  ratio
                    ? `The higher median is ${ratio.toFixed(2)} times the lower.`
                    : "Per run: the median, quartiles and range."
                }
              >
                <BoxPlots
                  label={title}
                  format={format}
                  boxes={arms.map((arm) => {
                    const { min, q1, median, q3, max, n = 0 } = arm[metric] ?? {};
                    return { label: labelOf(arm), min, q1, median, q3, max, note: plural(n, "run") };
                  })}
                  onSelect={(index) => open(arms[index]?.arm.id)}
                />
              </Card>
            );
          })}
        </div>
      )}
      {first &&
        others.map((arm) => (
          <Diff
            key={arm.arm.id}
            title={`What ${labelOf(arm)} changes`}
            description={
              arm.differences.length > 0
                ? `${plural(arm.differences.length, "difference")} from ${labelOf(first)}, as their runs had them. Everything else is the same.`
                : `No difference from ${labelOf(first)} is known.`
            }
            differences={arm.differences}
            titles={[labelOf(first), labelOf(arm)]}
          />
        ))}
      {opened && (
        <CellDialog title={labelOf(opened)} onClose={() => open()}>
          <Counts cell={opened.cell} />
          <Runs runs={inOrder(opened)} makes={opened.makes} />
        </CellDialog>
      )}
    </>
  );
}
