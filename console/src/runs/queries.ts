import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { hasStatus } from "@/api/error";
import type { Schemas } from "@/api/types";
import { countCostLookups } from "./costLookups";
import { hasEnded } from "./states";

/** An import has no job, and a job has no record until it ends, if then. */
export interface Run {
  job?: Schemas["Job"];
  record?: Schemas["RunRecord"];
}

/** Resolves to undefined where the call is answered with 404. */
export async function ifFound<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}

const runPollMs = 2000;
const costPollMs = 5000;

// The runner of a job that was canceled or lost may still send its record, for up to ten minutes.
const lateRecordMs = 11 * 60_000;

function mayChange({ job, record }: Run): boolean {
  if (!job || record) return false;
  if (!hasEnded(job.state)) return true;
  return job.startedAt !== undefined && Date.now() - Date.parse(job.endedAt ?? "") < lateRecordMs;
}

/** A run by its id or its job's, kept current until it is recorded and its cost look-ups have finished. */
export function runQuery(id: string) {
  const params = { path: { id } };
  return queryOptions({
    queryKey: ["launches", "run", id],
    queryFn: async (): Promise<Run> => {
      const job = await ifFound(unwrap(api.GET("/jobs/{id}", { params })));
      return job && !job.recordId ? { job } : { job, record: await unwrap(api.GET("/runs/{id}", { params })) };
    },
    refetchInterval: ({ state }) => {
      if (state.data !== undefined && mayChange(state.data)) return runPollMs;
      return state.data?.job !== undefined && countCostLookups(state.data.record?.metrics) > 0 && costPollMs;
    },
  });
}

/** What a job was pinned to, which never changes. */
export function pinQuery(id: string) {
  return queryOptions({
    queryKey: ["pin", id],
    queryFn: () => unwrap(api.GET("/jobs/{id}/request", { params: { path: { id } } })),
    staleTime: Infinity,
  });
}

/** Where one of a run's files can be fetched for the next minutes. */
export function locateArtifact(id: string, name: string) {
  return unwrap(api.GET("/runs/{id}/artifacts/{name}", { params: { path: { id, name } } }));
}
