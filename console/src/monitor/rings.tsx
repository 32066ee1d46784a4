import type { Schemas } from "@/api/types";
import { compact, Ring, seriesColor, type Slice } from "@/charts";
import { unknown, usd } from "@/format/money";
import { count, plural } from "@/format/text";
import { costOf } from "./words";

type Spend = Schemas["AgentSpend"];

function TokenRing({ side, slices }: { side: string; slices: Slice[] }) {
  const told = slices.flatMap(({ value }) => value ?? []);
  const total = told.length > 0 ? compact(told.reduce((a, b) => a + b)) : unknown;
  return <Ring label={`Tokens ${side}`} slices={slices} total={total} caption={`tokens ${side}`} format={count} />;
}

/** Tokens with their caching and reasoning splits, and cost by what it bought. */
export function SpendRings({ spend }: { spend: Spend }) {
  const { uncachedInput, cachedInput, cacheWrite, output, reasoning } = spend.tokens;
  const costs = [
    { label: "Work", value: spend.workCost },
    { label: "Overhead", value: spend.otherCost, color: seriesColor(2) },
  ];
  return (
    <>
      <div className="monitor-rings">
        <Ring label="Cost" slices={costs} total={costOf(spend)} caption="billed" format={usd} />
        <TokenRing
          side="in"
          slices={[
            { label: "Cached", value: cachedInput, color: seriesColor(4) },
            { label: "Uncached", value: uncachedInput, color: seriesColor(7) },
          ]}
        />
        <TokenRing
          side="out"
          slices={[
            { label: "Output", value: output, color: seriesColor(1) },
            { label: "Reasoning", value: reasoning, color: seriesColor(3) },
          ]}
        />
      </div>
      {Boolean(spend.otherCost) && <p className="muted small">Overhead is summaries, and turns that ran no call.</p>}
      {cacheWrite ? (
        <p className="muted small">The uncached input includes {plural(cacheWrite, "token")} written to the cache.</p>
      ) : null}
      {spend.unpriced && (
        <p className="muted small">
          The cost leaves out {plural(spend.unpriced, "model call")} that reported none. The Result tab adds those that
          were looked up later.
        </p>
      )}
    </>
  );
}

/** The notes under the counts of turns and calls, with their figures. */
export function workTiles(work: Pick<Schemas["AgentInstance"], "turns" | "errorTurns" | "calls" | "failedCalls">) {
  const tile = (all: number, failed: number): [string, string] => [count(all), `${count(failed)} failed`];
  return { Turns: tile(work.turns, work.errorTurns), Calls: tile(work.calls, work.failedCalls) };
}
