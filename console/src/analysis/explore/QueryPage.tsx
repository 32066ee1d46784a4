import { useQuery } from "@tanstack/react-query";
import { Bookmark, LayoutDashboard, Play } from "lucide-react";
import { useRef, useState } from "react";
import { ToggleButton, ToggleButtonGroup } from "react-aria-components";
import { Badge, Button, Card } from "@/ui";
import { useAddress, type Address } from "../address";
import { narrow, savedQueryQuery, type Chart, type Result } from "../api";
import { AddToDashboard } from "../dashboards/AddToDashboard";
import { QueryEditor, type EditorHandle } from "../editor/QueryEditor";
import { Frame, RangeSelect } from "../Frame";
import { chartNames, chartOf, chartsFor, groupedOf } from "../results/shape";
import { Answer } from "./Answer";
import { FieldBrowser } from "./FieldBrowser";
import { SaveQuery } from "./SaveQuery";
import { refresh, useAnswer, useTyped } from "./useAnswer";
import { useRewrite } from "./useRewrite";

const examples = {
  "Cost against score":
    "counted:true | stats avg(metric.cost) as cost, avg(metric.costActual) as billed, avg(score) as score by model",
  "Score by configuration": "counted:true | stats avg(score) as score by case, preset",
  "Spread of cost": "counted:true | stats dist(metric.cost), dist(metric.costActual) by model",
  "Spend each day": "| stats sum(metric.costActual) as billed by bucket(started, 1d)",
  "Failing tests": "counted:true | stats avg(test.failed) as failureRate by test, model, case | sort failureRate desc",
  "What went wrong": "not state:completed | stats count() as runs by state, model",
};

function ChartChoice({
  result,
  wanted,
  onChange,
}: {
  result: Result;
  wanted?: Chart;
  onChange: (chart: Chart) => void;
}) {
  const fitting = chartsFor(groupedOf(result));
  return (
    fitting.length > 1 && (
      <ToggleButtonGroup
        className="chart-choice"
        aria-label="Show as"
        disallowEmptySelection
        selectedKeys={[chartOf(result, wanted)]}
      >
        {(Object.keys(chartNames) as Chart[])
          .filter((chart) => fitting.includes(chart))
          .map((chart) => (
            <ToggleButton key={chart} id={chart} onPress={() => onChange(chart)}>
              {chartNames[chart]}
            </ToggleButton>
          ))}
      </ToggleButtonGroup>
    )
  );
}

export function Component() {
  const [address, change] = useAddress();
  const { q, range = "all", chart } = address;
  const { text, setText, send } = useTyped(q);
  const [dialog, setDialog] = useState<"save" | "pin">();
  const editor = useRef<EditorHandle>(null);
  const answer = useAnswer(q, range);
  // Another account's saved query is not found, and its link then opens as a query like any other.
  const saved = useQuery({ ...savedQueryQuery(address.saved ?? ""), enabled: Boolean(address.saved) }).data;
  const edited =
    saved && (saved.value.query !== text.trim() || saved.value.rangeId !== range || saved.value.chart !== chart);

  function run(next: string, also: Address = {}) {
    send(next);
    change({ q: next, ...also });
    if (next === q && !also.range) refresh();
  }
  const rewrite = useRewrite(run);
  function open(which: typeof dialog) {
    change({ q: text });
    setDialog(which);
  }
  const view = { query: q, chart, rangeId: range };
  const close = () => setDialog(undefined);

  return (
    <Frame view="Query">
      <Card
        title={saved ? saved.value.name : "New query"}
        description={saved?.value.description}
        actions={
          <>
            {edited && <Badge tone="warning">Edited</Badge>}
            <Button size="small" icon={Bookmark} onPress={() => open("save")}>
              Save
            </Button>
            <Button size="small" icon={LayoutDashboard} onPress={() => open("pin")}>
              Add to dashboard
            </Button>
          </>
        }
      >
        <div className="query-bar">
          <QueryEditor
            ref={editor}
            label="Query"
            placeholder="case:pong | stats avg(score) by model"
            value={text}
            onChange={setText}
            onRun={run}
          />
          <RangeSelect value={range} onChange={(next) => run(text, { range: next })} />
          <Button variant="primary" icon={Play} isPending={answer.answer.isPlaceholderData} onPress={() => run(text)}>
            Run
          </Button>
        </div>
        {q === "" && (
          <div className="row" role="group" aria-label="Examples">
            <span className="muted small">Try</span>
            {Object.entries(examples).map(([name, example]) => (
              <Button key={name} size="small" onPress={() => run(example, { chart: undefined })}>
                {name}
              </Button>
            ))}
          </div>
        )}
      </Card>
      <div className="explore">
        <Answer
          {...answer}
          title="Result"
          chart={chart}
          actions={(result) => (
            <ChartChoice result={result} wanted={chart} onChange={(next) => change({ chart: next })} />
          )}
        />
        <FieldBrowser
          onInsert={(word) => editor.current?.insert(word)}
          onFilter={(slice) => rewrite(narrow(text, [slice], true))}
          onStage={(stage) => rewrite(narrow(text, []).then((filter) => `${filter} | ${stage}`.trim()))}
        />
      </div>
      {dialog === "save" && (
        <SaveQuery view={view} over={saved} onSaved={(id) => change({ saved: id })} onClose={close} />
      )}
      {dialog === "pin" && <AddToDashboard view={view} title={saved?.value.name} onClose={close} />}
    </Frame>
  );
}
