import type { Schemas } from "@/api/types";
import { usd } from "@/format/money";
import { count } from "@/format/text";
import { Card, Table, type Column } from "@/ui";
import { score } from "../words";

type Member = Schemas["MemberFigures"];

const columns: Column<Member>[] = [
  { header: "Member", cell: ({ name }) => name },
  { header: "Runs without a result", align: "end", cell: ({ bounds }) => count(bounds?.missingRuns ?? 0) },
  { header: "Mean if all scored 0", align: "end", cell: ({ bounds }) => score(bounds?.low) },
  { header: "Mean if all scored 1", align: "end", cell: ({ bounds }) => score(bounds?.high) },
];

/** The runs that the figures do not include, and how far they could move each member's mean. */
export function LeftOut({ report: { leftOut, members, spent, spentAtLeast } }: { report: Schemas["Report"] }) {
  const incomplete = members.filter(({ bounds }) => bounds);
  const total = spent === undefined ? spentAtLeast !== undefined && `At least ${usd(spentAtLeast)}` : usd(spent);
  return (
    <Card title="Left out" description={total && `${total} was billed for all attempts, counted or not.`}>
      {leftOut.length + incomplete.length === 0 && <p className="muted">No run was left out.</p>}
      {leftOut.map(({ reason, message }) => (
        <p key={reason}>{message}</p>
      ))}
      {incomplete.length > 0 && (
        <Table label="Bounds of the mean scores" rows={incomplete} rowKey={({ name }) => name} columns={columns} />
      )}
    </Card>
  );
}
