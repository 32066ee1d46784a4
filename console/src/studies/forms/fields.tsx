import type { ReactNode } from "react";
import { messageAt, placeOf } from "@/api/error";
import type { Defect, Schemas } from "@/api/types";
import { controlId } from "@/editing/useDraftForm";
import { Card, NumberField, Select, TextField } from "@/ui";
import type { Form } from "./Editor";

type Limit = Schemas["InFlightLimit"];

/** The props that tie a control to its path in the request. */
export function placed(defects: Defect[], path: string) {
  return { id: controlId(path), error: messageAt(defects, path) };
}

/** Focuses a defect's control, or else the nearest part of the form around it. */
export function jumpTo(defect: Defect): void {
  const path = placeOf(defect);
  const outward = [path, ...[...path.matchAll(/[.[]/g)].map(({ index }) => path.slice(0, index)).reverse()];
  outward
    .map((part) => document.getElementById(controlId(part)))
    .find(Boolean)
    ?.focus();
}

/** A record's name. */
export function NameField({ value, change, defects }: Form<{ name?: string }>) {
  return (
    <TextField
      label="Name"
      {...placed(defects, "name")}
      value={value.name ?? ""}
      onChange={(name) => change({ name })}
    />
  );
}

const limitKinds = [
  { id: "default", label: "As in Settings" },
  { id: "bounded", label: "Limited" },
  { id: "unbounded", label: "No limit" },
] as const;

interface LimitProps {
  limit: Limit | undefined;
  /** The account's default is on offer. */
  optional?: boolean;
  defects: Defect[];
  onChange: (limit: Limit | undefined) => void;
}

/** How many jobs are kept unfinished at once. */
export function LimitFields({ limit, optional, defects, onChange }: LimitProps) {
  return (
    <>
      <Select
        label="Runs in flight"
        options={limitKinds.slice(optional ? 0 : 1)}
        value={limit?.kind ?? "default"}
        onChange={(kind) => onChange(kind === "default" ? undefined : { kind })}
      />
      {limit?.kind === "bounded" && (
        <NumberField
          label="At most"
          unit="runs"
          {...placed(defects, "inFlightLimit")}
          value={limit.runs}
          onChange={(runs) => onChange({ ...limit, runs })}
        />
      )}
    </>
  );
}

/** The budget and the retries, followed by a study's own ways of launching. */
export function Spending({
  value,
  change,
  defects,
  children,
}: Form<{ budget?: number; retryCount?: number }> & { children?: ReactNode }) {
  return (
    <Card title="Launching" description="Runs that exist already count, whoever launched them, and cost nothing more.">
      <div className="study-fields">
        <NumberField
          label="Budget"
          unit="USD"
          placeholder="None"
          description="A hard limit over its whole life."
          {...placed(defects, "budget")}
          value={value.budget}
          onChange={(budget) => change({ budget })}
        />
        <NumberField
          label="Retries"
          placeholder="Default"
          description="Only of infrastructure failures."
          {...placed(defects, "retryCount")}
          value={value.retryCount}
          onChange={(retryCount) => change({ retryCount })}
        />
        {children}
      </div>
    </Card>
  );
}

/** The name of a plan or a ladder, and the runs that each of its cells takes. */
export function GridTitle({
  runsLabel,
  ...form
}: Form<{ name?: string; runsPerCell?: number }> & { runsLabel: string }) {
  return (
    <Card>
      <div className="study-title">
        <NameField {...form} />
        <NumberField
          label={runsLabel}
          {...placed(form.defects, "runsPerCell")}
          value={form.value.runsPerCell}
          onChange={(runsPerCell) => form.change({ runsPerCell })}
        />
      </div>
    </Card>
  );
}

/** The spending of a plan or a ladder, with the order and the pace of its launches. */
export function GridSpending<Order extends string>({
  orders,
  ...form
}: Form<{ budget?: number; retryCount?: number; outerAxis?: Order; inFlightLimit?: Limit }> & {
  orders: readonly { id: Order; label: string }[];
}) {
  const { value, change, defects } = form;
  return (
    <Spending {...form}>
      <Select label="Order" options={orders} value={value.outerAxis} onChange={(outerAxis) => change({ outerAxis })} />
      <LimitFields
        optional
        limit={value.inFlightLimit}
        defects={defects}
        onChange={(inFlightLimit) => change({ inFlightLimit })}
      />
    </Spending>
  );
}
