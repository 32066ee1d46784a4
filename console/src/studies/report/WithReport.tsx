import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useSearchParams } from "react-router";
import { api, unwrap } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Loaded, Tabs } from "@/ui";
import { byId } from "../api";
import { Report } from "./Report";

interface Source {
  route: `${"/coverage-plans" | "/comparisons" | "/gg/launches"}/{id}/report`;
  id: string;
  /** Figures that the page keeps current. A report is dear to work out, so it is read again only when they move. */
  counts: object;
}

// A look-up may complete a run's cost after the run has ended, which moves no count. Some costs never become known.
const costRefetchMs = 20_000;
const maxCostRefetches = 15;

function hasUnknownCost({ spentAtLeast, members }: Schemas["Report"]): boolean {
  return (
    spentAtLeast !== undefined || members.some(({ comparable, billed }) => comparable.unknownRuns ?? billed.unknownRuns)
  );
}

function LiveReport({ route, id, counts }: Source) {
  const query = useQuery({
    queryKey: ["studies", route, id, counts],
    queryFn: () => unwrap(api.GET(route, byId(id))),
    placeholderData: keepPreviousData,
    gcTime: 0,
    refetchInterval: ({ state: { data, dataUpdateCount } }) =>
      data !== undefined && hasUnknownCost(data) && dataUpdateCount <= maxCostRefetches && costRefetchMs,
  });
  return <Loaded query={query}>{(report) => <Report report={report} />}</Loaded>;
}

/** A view of some runs and, under `?tab=report`, the report on them. */
export function WithReport({ label, children, ...source }: Source & { label: string; children: ReactNode }) {
  const [search, setSearch] = useSearchParams();
  const selected = search.get("tab") === "report" ? "report" : "runs";
  const tabs = [
    { id: "runs", label },
    { id: "report", label: "Report" },
  ];
  return (
    <Tabs
      label="Views"
      {...{ tabs, selected }}
      onChange={(tab) => setSearch(tab === "report" ? { tab } : {}, { preventScrollReset: true })}
    >
      {selected === "report" ? <LiveReport key={source.id} {...source} /> : children}
    </Tabs>
  );
}
