import { useState } from "react";
import type { Schemas } from "@/api/types";
import { count, plural } from "@/format/text";
import { Badge, Card, LongTable, TextField, type Column, type Tone } from "@/ui";
import { elapsed } from "./figures";
import "./checks.css";

type CheckResult = Schemas["CheckResult"];
type TestResult = Schemas["TestResult"];

// In the order of a record's list.
const testTones: Record<TestResult["status"], Tone> = {
  failed: "danger",
  missing: "warning",
  skipped: "neutral",
  passed: "success",
};

const initialRowCount = 10;

const testColumns: Column<TestResult>[] = [
  { header: "Result", cell: ({ status }) => <Badge tone={testTones[status]}>{status}</Badge> },
  { header: "Test", cell: ({ name }) => <code>{name}</code> },
];

function listCounts({ testCounts }: CheckResult): [string, number][] {
  return Object.keys(testTones).map((status) => [status, testCounts?.[status as TestResult["status"]] ?? 0]);
}

function Tests({ check }: { check: CheckResult }) {
  const [filter, setFilter] = useState("");
  const { name, tests = [], testCounts } = check;
  if (tests.length === 0) return null;
  const unlistedCount = listCounts(check).reduce((sum, [, testCount]) => sum + testCount, 0) - tests.length;
  const rows = tests.filter((test) => test.name.toLowerCase().includes(filter.toLowerCase()));
  const label = `Tests of ${name}`;
  return (
    <div className="check-tests">
      {tests.length > initialRowCount && (
        <TextField
          type="search"
          hideLabel
          label={`Filter the tests of ${name}`}
          placeholder="Filter by name"
          value={filter}
          onChange={setFilter}
        />
      )}
      {rows.length > 0 ? (
        <LongTable key={filter} label={label} columns={testColumns} rows={rows} first={initialRowCount} />
      ) : (
        <p className="muted">No listed test matches.</p>
      )}
      {Boolean(testCounts?.missing) && (
        <p className="muted small">A missing test is required by the case, and was not reported in this run.</p>
      )}
      {unlistedCount > 0 && (
        <p className="muted small">
          The record counts {plural(unlistedCount, "more test")} without their names. It lists failures first.
        </p>
      )}
    </div>
  );
}

function Check({ check }: { check: CheckResult }) {
  const { name, passed, weight = 1, exitCode, timedOut, seconds, output, detail } = check;
  const facts = [
    listCounts(check)
      .flatMap(([status, testCount]) => (testCount > 0 ? `${count(testCount)} ${status}` : []))
      .join(", "),
    `weight ${weight}`,
    timedOut ? "timed out" : exitCode !== undefined && `exit ${exitCode}`,
    seconds && elapsed(seconds),
  ];
  return (
    <details className="run-part" open={!passed}>
      <summary>
        <Badge tone={passed ? "success" : "danger"}>{passed ? "passed" : "failed"}</Badge> <strong>{name}</strong>{" "}
        <span className="muted small">{facts.filter(Boolean).join(" · ")}</span>
      </summary>
      {detail && <p className="check-detail">{detail}</p>}
      <Tests check={check} />
      <pre className={output ? undefined : "muted"}>{output ?? "It printed nothing."}</pre>
    </details>
  );
}

const pathColumns: Column<string>[] = [{ header: "Path", cell: (path) => <code>{path}</code> }];

/** A run's checks with their tests, and the paths that were reverted before them. */
export function Checks({ validation = {} }: { validation?: Schemas["RunValidation"] }) {
  const { checks = [], detail, reverted = [], revertedCount = 0 } = validation;
  const rule = checks.length > 0 ? "The score is the weight passed over the whole weight." : "None ran.";
  const truncation = revertedCount > reverted.length ? ` The record names ${count(reverted.length)}.` : "";
  return (
    <>
      <Card flush title="Checks" description={detail ?? rule}>
        {checks.length > 0 && checks.map((check, index) => <Check key={index} check={check} />)}
      </Card>
      {revertedCount > 0 && (
        <Card
          flush
          title="Reverted"
          description={`The agent’s changes to tests and their runner were undone before the checks: ${plural(revertedCount, "path")}.${truncation}`}
        >
          <LongTable label="Reverted paths" columns={pathColumns} rows={reverted} first={initialRowCount} />
        </Card>
      )}
    </>
  );
}
