import type { Schemas } from "@/api/types";
import { usd } from "@/format/money";
import { caseOf, scoreOf } from "@/runs/figures";
import type { Tone } from "@/ui";

/** A state in a word or two, with its colour. */
export interface Status {
  label: string;
  tone: Tone;
}

/** A mean score, which may be unknown. */
export const score = (value: number | null | undefined) => scoreOf({ score: value ?? undefined });

/** A case's slug, version and variant. */
export function caseName({ slug, version, variant }: Schemas["CoverageCase"]): string {
  return caseOf({ testCaseSlug: slug, testCaseVersion: version, variant });
}

/** A member's configuration and models. */
export function memberName({ ggConfigName, models }: Pick<Schemas["CoverageMember"], "ggConfigName" | "models">) {
  return `${ggConfigName ?? "A deleted configuration"} on ${models.join(" + ")}`;
}

/** The word for each reason why a cell is not moving. */
export const obstacles: Record<Schemas["CellStuck"]["kind"], Status> = {
  unlaunchable: { label: "Unlaunchable", tone: "danger" },
  blocked: { label: "Blocked", tone: "danger" },
  budget: { label: "Over budget", tone: "warning" },
  queuePaused: { label: "Queue paused", tone: "warning" },
  paused: { label: "Paused", tone: "neutral" },
};

/** What is most worth saying of a cell. */
export function cellStatus(cell: Schemas["CoverageCell"]): Status {
  const { stuck, mixed, outdated, running, inFlight, remaining } = cell;
  if (stuck && stuck.kind !== "paused") return obstacles[stuck.kind];
  if (mixed) return { label: "Mixed", tone: "warning" };
  if (outdated) return { label: "Outdated", tone: "warning" };
  if (running > 0) return { label: `${running} running`, tone: "accent" };
  if (inFlight > 0) return { label: `${inFlight} queued`, tone: "accent" };
  if (stuck) return obstacles.paused;
  return { label: remaining > 0 ? `${remaining} to launch` : "Filled", tone: "neutral" };
}

/** Where a plan stands. */
export function planStatus(plan: Schemas["PlanSummary"]): Status {
  if (plan.needsAttention || plan.trouble) return { label: "Needs attention", tone: "warning" };
  if (plan.cellsOutdated && !plan.filling) return { label: "Outdated", tone: "warning" };
  if (plan.cellsTotal > 0 && plan.cellsFilled === plan.cellsTotal) return { label: "Filled", tone: "success" };
  if (plan.paused) return { label: "Paused", tone: "warning" };
  return plan.filling ? { label: "Filling", tone: "accent" } : { label: "Not filling", tone: "neutral" };
}

const dispatchStatuses: Record<Schemas["LadderDispatch"]["status"], Status> = {
  running: { label: "Running", tone: "accent" },
  needsAttention: { label: "Needs attention", tone: "warning" },
  finished: { label: "Finished", tone: "success" },
  stopped: { label: "Stopped", tone: "neutral" },
};

/** Where a ladder's latest dispatch stands, if it has had one. */
export function ladderStatus(status: Schemas["LadderDispatch"]["status"] | undefined): Status {
  return status ? dispatchStatuses[status] : { label: "Never run", tone: "neutral" };
}

/** Where a comparison stands. */
export function comparisonStatus({ complete, arms }: Schemas["Comparison"]): Status {
  if (complete && arms.some(({ cell }) => cell.outdated)) return { label: "Outdated", tone: "warning" };
  if (complete) return { label: "Complete", tone: "success" };
  if (arms.some(({ cell }) => cell.stuck)) return { label: "Needs attention", tone: "warning" };
  if (arms.some(({ inFlight }) => inFlight > 0)) return { label: "Running", tone: "accent" };
  return { label: "Short of runs", tone: "neutral" };
}

/** A comparison's runs, over all its arms. */
export function runCounts({ arms }: Schemas["Comparison"]) {
  const sum = (key: "nObserved" | "inFlight" | "nDesired") => arms.reduce((runs, arm) => runs + arm[key], 0);
  return { done: sum("nObserved"), inFlight: sum("inFlight"), total: sum("nDesired") };
}

const threeDigits = new Intl.NumberFormat("en-US", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 2,
  roundingPriority: "morePrecision",
  useGrouping: false,
});

/** A mean or a median of costs, which is an estimate, to three digits or to the cent. */
export function roughly(amount: number | null | undefined): string {
  return usd(amount && Number(threeDigits.format(amount)));
}
