import type { Schemas } from "@/api/types";

/** The number of a run's requests whose cost a look-up can still supply. */
export function countCostLookups(metrics: Schemas["RunRecord"]["metrics"]): number {
  return (metrics?.models ?? [])
    .flatMap((model) => model.unpricedGenerations ?? [])
    .filter(({ id, presumedFree }) => id && !presumedFree).length;
}
