// Package outcomes simulates whole studies, with members whose true scores are known and a provider that
// stalls, throttles, cuts streams and bills failures. It checks the scores, budgets and spend that Cabinet reports.
package outcomes
