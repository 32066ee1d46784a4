import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Link, useParams } from "react-router";
import { api, page, unwrap } from "@/api/client";
import type { Schemas } from "@/api/types";
import { usd } from "@/format/money";
import { moment } from "@/format/text";
import { WithReport } from "@/studies/report/WithReport";
import { Card, LinkButton, Loaded, PageHeader, Table, type Column } from "@/ui";
import { Cancel } from "./Cancel";
import { byCursor, More } from "./More";
import { Rescore } from "./Rescore";
import { hasEnded, isUnfinished, launchQuery, pollMs, runPath, StateBadge, StateCounts, titleOf } from "./states";

const columns: Column<Schemas["Job"]>[] = [
  {
    header: "Run",
    cell: (job) => <Link to={runPath(job.id)}>{job.ggPreset ?? job.modelId}</Link>,
  },
  { header: "Model", cell: (job) => <code>{job.modelId}</code> },
  { header: "Test case", cell: (job) => `${job.testCaseSlug} · ${job.testCaseVersion} · ${job.variant}` },
  { header: "State", cell: (job) => <StateBadge state={job.state} /> },
  { header: "Repeat", align: "end", cell: (job) => job.repeat + 1 },
  { header: "Cost ceiling", align: "end", cell: ({ maxCost }) => (maxCost === undefined ? "None" : usd(maxCost)) },
];

function Jobs({ launch }: { launch: Schemas["LaunchProgress"] }) {
  const jobs = useInfiniteQuery({
    queryKey: ["launches", launch.id, "jobs"],
    queryFn: ({ pageParam }) => page(api.GET("/jobs", { params: { query: { launch: launch.id, cursor: pageParam } } })),
    refetchInterval: ({ state }) =>
      state.data?.pages.some(({ value }) => value.some((job) => !hasEnded(job.state))) === true && pollMs,
    ...byCursor,
  });
  const { budget, committed, states } = launch;
  return (
    <>
      <Card
        flush
        title="Runs"
        description={
          budget !== undefined && `${usd(committed)} of the ${usd(budget)} budget is spent or held for running jobs.`
        }
        actions={
          <>
            <StateCounts states={states} />
            <LinkButton size="small" to={`/runs?launch=${launch.id}`}>
              Scores and costs
            </LinkButton>
          </>
        }
      >
        <Loaded query={jobs}>
          {({ pages }) => (
            <Table label="Runs" columns={columns} rows={pages.flatMap(({ value }) => value)} rowKey={({ id }) => id} />
          )}
        </Loaded>
      </Card>
      <More query={jobs} />
    </>
  );
}

function Origin({ launch: { account, createdAt, rescore } }: { launch: Schemas["LaunchProgress"] }) {
  return (
    <>
      {`Launched by ${account} on ${moment(createdAt)}`}
      {rescore && (
        <>
          {" · scores the stored workspaces of "}
          <Link to={`/launches/${rescore.launchId}`}>the original launch</Link>, with no model call
        </>
      )}
    </>
  );
}

/** /launches/:launchId */
export function Component() {
  const { launchId: id = "" } = useParams();
  const query = useQuery(launchQuery(id));
  const launch = query.data;
  const cancel = () => unwrap(api.POST("/gg/launches/{id}/cancel", { params: { path: { id } } }));
  return (
    <div className="page">
      <PageHeader
        title={launch ? titleOf(launch) : "Launch"}
        description={launch && <Origin launch={launch} />}
        back={{ to: "/launches", label: "Launches" }}
        actions={
          launch &&
          (isUnfinished(launch) ? (
            <Cancel what="launch" owner={launch.account} cancel={cancel} />
          ) : (
            <Rescore launch={launch} />
          ))
        }
      />
      <Loaded query={query}>
        {(loaded) => (
          <WithReport label="Runs" route="/gg/launches/{id}/report" id={id} counts={loaded.states}>
            <Jobs launch={loaded} />
          </WithReport>
        )}
      </Loaded>
    </div>
  );
}
