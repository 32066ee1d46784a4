import { useState } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/types";
import { plural } from "@/format/text";
import { runPath } from "@/runs/states";
import { Card } from "@/ui";
import { CellDialog } from "../cells/CellDialog";
import { Grid, heat } from "../cells/Grid";
import { TwoLines } from "../parts";
import { caseName, roughly, score } from "../words";

/** Each member's mean on each case, leading to the runs behind it. */
export function ByCase({ report: { cases, members, ranking } }: { report: Schemas["Report"] }) {
  const [opened, setOpened] = useState<{ title: string; runIds: string[] }>();
  const ranked = ranking.flatMap((index) => members[index] ?? []);
  const cellAt = (row: number, column: number) => ranked[column]?.cells.find((cell) => cell.case === row);
  return (
    <Card flush title="By test case" description="The mean score and the comparable cost of a run.">
      <Grid
        label="Scores by test case"
        corner="Test case"
        columns={ranked.map(({ name, ggPreset = name, models, outdated }) => (
          <TwoLines key={name} first={models.join(" + ")} second={outdated ? `${ggPreset}, outdated` : ggPreset} />
        ))}
        rows={[...cases.entries()]}
        rowHeader={([, testCase]) => <TwoLines first={testCase.slug} second={caseName({ ...testCase, slug: "" })} />}
        cell={([row], column) => {
          const { meanScore = null, comparable, billed, billedDiffers, solved, runs } = cellAt(row, column) ?? {};
          return (
            <div className="study-tile" data-tone="neutral" style={heat(meanScore)}>
              <strong>{score(meanScore)}</strong> <span className="small">{runs && roughly(comparable)}</span>{" "}
              <span className="truncate small">
                {runs ? `${solved ?? 0} of ${runs} solved` : "No runs"}
                {billedDiffers && ` · billed ${roughly(billed)}`}
              </span>
            </div>
          );
        }}
        onOpen={([row, testCase], column) =>
          setOpened({
            title: `${ranked[column]?.name ?? ""}: ${caseName(testCase)}`,
            runIds: cellAt(row, column)?.runIds ?? [],
          })
        }
      />
      {opened && (
        <CellDialog title={opened.title} onClose={() => setOpened(undefined)}>
          <p className="muted">{plural(opened.runIds.length, "counted run")}.</p>
          <div className="study-groups">
            {opened.runIds.map((id, index) => (
              <Link key={id} to={runPath(id)}>
                Run {index + 1}
              </Link>
            ))}
          </div>
        </CellDialog>
      )}
    </Card>
  );
}
