import { useState } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/types";
import { Scatter } from "@/charts";
import { percent, plural } from "@/format/text";
import { runPath } from "@/runs/states";
import { Badge, Button, Card } from "@/ui";
import { Diff } from "../cells/Diff";
import { roughly } from "../words";
import { ByCase } from "./ByCase";
import { LeftOut } from "./LeftOut";
import { Members } from "./Members";
import { Span } from "./Span";
import "./report.css";

interface Props {
  report: Schemas["Report"];
}

const pairsAtFirst = 6;

function Pairs({ report: { differences } }: Props) {
  const [all, setAll] = useState(false);
  const ends = differences.flatMap(({ difference, interval }) => [
    difference ?? 0,
    interval?.low ?? 0,
    interval?.high ?? 0,
  ]);
  const reach = Math.max(0.05, ...ends.map(Math.abs));
  const shown = differences.slice(0, all ? undefined : pairsAtFirst);
  const more = !all && differences.length > pairsAtFirst && (
    <Button size="small" onPress={() => setAll(true)}>
      Show all {differences.length}
    </Button>
  );
  return (
    <Card
      flush
      title="Differences"
      description="Paired by test case. Two members are told apart when the 95% interval is clear of the line at 0."
      actions={more}
    >
      <ul className="report-pairs">
        {shown.map(({ a, b, difference, interval, apart, sentence, couldChangeVerdict }) => (
          <li key={`${a} ${b}`} data-tone={apart ? "accent" : "neutral"}>
            <p>{sentence}</p>
            <Span value={difference} interval={interval} scale={[-reach, reach]} />
            {apart && couldChangeVerdict ? (
              <Badge tone="warning">Could change</Badge>
            ) : (
              <Badge tone={apart ? "accent" : "neutral"}>{apart ? "Told apart" : "Cannot tell"}</Badge>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Frontier({ report: { members } }: Props) {
  const costs = members.flatMap(({ comparable }) => comparable.perRun ?? []);
  return (
    <Card
      title="Score against cost"
      description="Filled points are the frontier: no other member scores as well for less."
    >
      <Scatter
        label="Score against cost"
        xTitle="Comparable cost per run"
        secondXTitle="Billed cost per run"
        yTitle="Mean score"
        formatX={roughly}
        formatY={percent}
        yMax={1}
        height={320}
        logX={Math.max(...costs) > 20 * Math.min(...costs)}
        points={members.map(({ name, comparable, billed, billedDiffers, meanScore, interval, onFrontier, runs }) => ({
          label: name,
          secondX: billedDiffers ? (billed.perRun ?? billed.atLeast) : undefined,
          x: comparable.perRun,
          y: meanScore,
          yLow: interval?.low,
          yHigh: interval?.high,
          frontier: onFrontier,
          note: plural(runs, "run"),
        }))}
      />
    </Card>
  );
}

function Mixtures({ report: { members } }: Props) {
  return members.flatMap(({ name, mixtures = [] }) =>
    mixtures.flatMap(({ variable, values: [usual, ...others] }) =>
      others.map(({ value, runs, runId, differences = [] }) => (
        <Diff
          key={`${name} ${variable} ${value}`}
          title={`Mixed: ${name}`}
          description={
            <>
              <Link to={runPath(runId)}>{plural(runs, "run")}</Link> had the{" "}
              {variable === "fingerprint" ? "fingerprint" : "harness version"} <code>{value}</code>, and {usual?.runs}{" "}
              had <code>{usual?.value}</code>.
            </>
          }
          differences={differences}
          titles={["The commonest", "These runs"]}
        />
      )),
    ),
  );
}

function OutdatedRuns({ report: { members } }: Props) {
  return members.map(
    ({ name, outdated }) =>
      outdated && (
        <Diff
          key={name}
          title={name}
          description={
            <>
              The configuration of <Link to={runPath(outdated.runId)}>{plural(outdated.runs, "run")}</Link> has since
              been edited or deleted.
            </>
          }
          differences={outdated.differences ?? []}
          titles={["These runs", "Now"]}
        />
      ),
  );
}

/** What the runs of a plan, a comparison or a launch show. Every figure and sentence is the API's. */
export function Report({ report }: Props) {
  const { summary, notes, counted, differences, cases } = report;
  return (
    <>
      <section className="report-answer" aria-label="Summary">
        <p>{summary}</p>
        {notes.length > 0 && (
          <ul aria-label="Notes">
            {notes.map((note) => (
              <li key={note}>{note}</li>
            ))}
          </ul>
        )}
      </section>
      {counted > 0 && (
        <>
          <Members report={report} />
          {differences.length > 0 && <Pairs report={report} />}
          <Frontier report={report} />
          {cases.length > 1 && <ByCase report={report} />}
          <Mixtures report={report} />
          <OutdatedRuns report={report} />
        </>
      )}
      <LeftOut report={report} />
    </>
  );
}
