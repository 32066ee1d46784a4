import type { Schemas } from "@/api/types";
import { unknown, usd } from "@/format/money";
import { count, duration, percent } from "@/format/text";

/** What was billed, or the part of that which is known. */
export function billed(cost: Schemas["RunCost"] | undefined): string {
  const { actual, atLeast, atMost } = cost ?? {};
  if (atLeast === undefined) return atMost === undefined ? usd(actual) : `at most ${usd(atMost)}`;
  return atMost === undefined ? `at least ${usd(atLeast)}` : `${usd(atLeast)} to ${usd(atMost)}`;
}

/** A run's score. One short of 1 is never rounded up to it. */
export function scoreOf({ score }: Pick<Schemas["RunRecord"], "score">): string {
  if (score === null || score === undefined) return unknown;
  return percent(score < 1 ? Math.min(score, 0.999) : score);
}

/** A count that may be unknown. */
export function tokenCount(tokens: number | null | undefined): string {
  return tokens === null || tokens === undefined ? unknown : count(tokens);
}

/** A length of time that may be unknown. */
export function elapsed(seconds: number | undefined): string {
  return seconds === undefined ? unknown : duration(seconds * 1000);
}

/** A case's slug, version and variant, of which the usual one goes without saying. */
export function caseOf(of: { testCaseSlug?: string; testCaseVersion?: string; variant?: string } = {}): string {
  return [of.testCaseSlug, of.testCaseVersion, of.variant !== "base" && of.variant].filter(Boolean).join(" · ");
}
