import { Ring } from "@/charts";
import { unknown, usd } from "@/format/money";
import { count, duration, plural } from "@/format/text";
import { Card, Facts, Notice } from "@/ui";
import { Feed } from "./Feed";
import { PlaceLink, Status, Tiles } from "./parts";
import { usePlace } from "./place";
import { SpendRings, workTiles } from "./rings";
import { isCutOff, useRun, useSpan, type Run } from "./run";
import { costOf, shortUsd, words } from "./words";

function Headline({ run }: { run: Run }) {
  const { summary, profiles } = run;
  const { length } = useSpan();
  const sum = (key: "active" | "turns" | "errorTurns" | "calls" | "failedCalls") =>
    profiles.reduce((all, profile) => all + profile[key], 0);
  return (
    <Tiles
      tiles={{
        Status: [<Status of={run.status} />, run.stage && words(run.stage)],
        Elapsed: [run.startedAt ? duration(length) : unknown],
        Instances: [count(summary.agentsSpawned), sum("active") > 0 && `${count(sum("active"))} active`],
        ...workTiles({
          turns: sum("turns"),
          errorTurns: sum("errorTurns"),
          calls: sum("calls"),
          failedCalls: sum("failedCalls"),
        }),
        ...(run.tabs.includes("project")
          ? { Issues: [count(summary.issuesCreated), `${count(summary.issuesCompleted)} done`] }
          : { Compactions: [count(summary.compactions)] }),
      }}
    />
  );
}

function Troubles({ run }: { run: Run }) {
  const { limitHit } = run.summary;
  const link = (show: string) => <PlaceLink to={{ show }}>Show in the activity</PlaceLink>;
  return (
    <>
      {isCutOff(run) && (
        <Notice tone="warning" title="The events stop before the session’s end">
          These figures reach only as far as they do, so more may have been billed.
        </Notice>
      )}
      {limitHit && (
        <Notice tone="warning" title={`Stopped by its ceiling on ${words(limitHit.limit).toLowerCase()}`}>
          It stood at {limitHit.observed} of {limitHit.threshold} after {plural(limitHit.turns, "turn")}.
          {limitHit.limit === "cost" && " The next request could have exceeded the limit, so it was not sent."}
        </Notice>
      )}
      {run.errors.length > 0 && (
        <Notice tone="warning" title="The latest errors">
          {run.errors.map((error, index) => (
            <p key={index}>{error}</p>
          ))}
        </Notice>
      )}
      {run.unknownEvents && (
        <Notice>
          Cabinet does not know the type of {plural(run.unknownEvents, "event")}. {link("unknown")}
        </Notice>
      )}
      {run.malformedEvents && (
        <Notice tone="warning">
          The figures leave out {plural(run.malformedEvents, "event")} that could not be read. {link("problems")}
        </Notice>
      )}
    </>
  );
}

function Configuration({ run }: { run: Run }) {
  const limits = Object.entries(run.summary.limits).map(([name, value]): [string, string] => [
    words(name),
    name === "maxCost" ? usd(value) : count(value),
  ]);
  return (
    <Card title="Configuration" description={run.preset}>
      <ul className="monitor-list">
        {run.profiles.map(({ id, name, modelId }) => (
          <li key={id}>
            <PlaceLink to={{ tab: "agents", profile: id }}>{name}</PlaceLink>
            <code className="muted">{modelId}</code>
          </li>
        ))}
      </ul>
      <details>
        <summary className="muted">Limits in force</summary>
        <Facts facts={Object.fromEntries(limits)} />
      </details>
    </Card>
  );
}

/** The whole run at a glance. */
export function Dashboard() {
  const run = useRun();
  const { go } = usePlace();
  const spenders = run.profiles.filter((profile) => profile.turns > 0);
  const { byType = {} } = run.summary.errors;
  return (
    <>
      <Troubles run={run} />
      <Card>
        <Headline run={run} />
        <hr className="monitor-rule" />
        <SpendRings spend={run.spend} />
      </Card>
      <div className="split">
        <Card flush title="Activity">
          <Feed />
        </Card>
        <div className="stack">
          {spenders.length > 1 && (
            <Card title="Cost by agent">
              <Ring
                label="Cost by agent"
                slices={spenders.map(({ name, spend }) => ({ label: name, value: spend.cost }))}
                total={costOf(run.spend)}
                format={shortUsd}
                onSelect={(index) => go({ tab: "agents", profile: spenders[index]?.id })}
              />
            </Card>
          )}
          {Object.keys(byType).length > 0 && (
            <Card title="Failed turns">
              <Facts facts={Object.fromEntries(Object.entries(byType).map(([type, n]) => [words(type), count(n)]))} />
            </Card>
          )}
          {run.profiles.length > 0 && <Configuration run={run} />}
        </div>
      </div>
    </>
  );
}
