package runs

import (
	"context"
	"crypto/rand"
	"fmt"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/platform"
)

// Balance is a launch's or an owner's use of its budget, or a change to that. A job that ends
// adds a change and touches no shared row; the next claim folds the changes in.
type Balance struct {
	// Committed is the billed spend of ended jobs plus the allowance of running ones.
	Committed money.USD `json:"committed"`
	// Running also counts the ended jobs whose charge may yet fall.
	Running int `json:"running"`
	// Insufficient is the largest remainder that could not pay for a run's next request.
	Insufficient money.USD `json:"insufficient,omitzero"`
}

const totalSort = "-" // Sorts before every change.

func budgetOf(purse string) string { return "budget/" + purse }

// balance returns the sum, the row that holds the folded part of it, and the changes.
func (q Queue) balance(ctx context.Context, purse string) (sum Balance, total platform.Row[Balance], changes []platform.Row[Balance], err error) {
	rows, _, err := platform.LoadRange[Balance](ctx, q.ports.Table, QueueTable.Partition(budgetOf(purse)))
	if err != nil {
		return sum, total, nil, fmt.Errorf("reading the budget of %s: %w", purse, err)
	}
	total.Key = QueueTable.Key(budgetOf(purse), totalSort)
	for _, row := range rows {
		if sum = sum.plus(row.Value); row.Key == total.Key {
			total = row
		} else {
			changes = append(changes, row)
		}
	}
	return sum, total, changes, nil
}

func (b Balance) plus(change Balance) Balance {
	return Balance{b.Committed.Add(change.Committed), b.Running + change.Running, money.Max(b.Insufficient, change.Insufficient)}
}

// Fits reports whether the budget can start one more run, if only with a part of its maxCost. Nothing bounds a run without a maxCost.
func (b Balance) Fits(maxCost, budget *money.USD) bool {
	if budget == nil || maxCost == nil {
		return budget == nil
	}
	remainder := budget.Sub(b.Committed)
	return remainder.Cmp(*maxCost) >= 0 || remainder.Cmp(b.Insufficient) > 0
}

// computeAllowance returns what the next run may spend, and false if it cannot start now. It gets
// less than its maxCost only while nothing is running, since a run that ends may free the rest.
func (b Balance) computeAllowance(maxCost, budget *money.USD) (money.USD, bool) {
	if fits := b.Fits(maxCost, budget); !fits || budget == nil || b.Committed.Add(*maxCost).Cmp(*budget) <= 0 {
		return orZero(maxCost), fits
	}
	return budget.Sub(b.Committed), b.Running == 0
}

// Exhausted says why a run that does not fit cannot start.
func (b Balance) Exhausted(budget money.USD) string {
	return fmt.Sprintf("The budget of %s USD has no room for another run: %s USD is spent, or held for a lost runner or a cost that is not known. "+
		"Raise the budget to run the rest.", budget, b.Committed)
}

// reserve returns the writes that set the job's allowance aside, if the budget has
// any. If it has none and nothing is running that could free some, the entry's
// jobs are canceled, since they could never start. So are those of a halted round.
func (q Queue) reserve(ctx context.Context, launch LaunchRecord, entry platform.Row[span], job *jobRow) (writes []platform.Write, admitted bool, err error) {
	if job.Charged == nil {
		return nil, true, nil
	}
	terms, err := q.termsOf(ctx, launch)
	if terms.halted && err == nil {
		_, err = q.cancelEntry(ctx, entry, cancelReason{Detail: haltedDetail})
	}
	if terms.halted || err != nil {
		return nil, false, err
	}
	sum, total, changes, err := q.balance(ctx, purse(launch.ID, launch.Origin))
	if err != nil {
		return nil, false, err
	}
	allowance, admitted := sum.computeAllowance(job.Job.MaxCost, terms.budget)
	if !admitted {
		if sum.Running == 0 {
			_, err = q.cancelEntry(ctx, entry, cancelReason{Detail: sum.Exhausted(*terms.budget), ByBudget: true}, platform.Check(total.Key, total.Rev))
		}
		return nil, false, err
	}
	job.Charged = &allowance
	folded := total.Value.plus(Balance{Committed: allowance, Running: 1})
	for _, change := range changes[:min(len(changes), platform.MaxCommitWrites-10)] {
		folded, writes = folded.plus(change.Value), append(writes, platform.Delete(change.Key))
	}
	return append(writes, total.Replace(folded)), true, nil
}

// recharge settles a job that has left its runner, or whose record has come late or been amended. A job
// that may have called a model and whose bill has no upper bound keeps its allowance, or the known part if that is more.
func recharge(before jobRow, next *jobRow) []platform.Write {
	if before.Charged == nil || before.Job.State == Queued || next.Job.State.held() {
		return nil
	}
	var change Balance
	switch record := next.Record; {
	case record == nil && (next.Job.StartedAt.IsZero() || next.Refused) && next.Job.RecordID == "",
		record != nil && !record.Card.Status.State.ByModel() && record.Card.Metrics.Spend == Spend{}:
		next.Charged = &money.USD{}
	case record != nil && record.Card.Metrics.Cost.GetUpperBound() != nil:
		next.Charged = record.Card.Metrics.Cost.GetUpperBound()
	case record != nil:
		next.Charged = new(money.Max(*before.Charged, orZero(record.Card.Metrics.Cost.AtLeast)))
	}
	if change.Committed = next.Charged.Sub(*before.Charged); next.Job.StoppedByBudget && before.Job.State.held() {
		change.Insufficient = before.Charged.Sub(*next.Charged)
	}
	// A canceled run reports its bill once it has wound down.
	windingDown := next.Awaited && next.Job.State == Canceled && !next.Job.StartedAt.IsZero()
	awaitsCost := next.LookupPending && (next.Record == nil || next.Record.Card.Metrics.Cost.Actual == nil)
	next.BlocksBudget = (before.Job.State.held() || next.BlocksBudget) && (awaitsCost || windingDown)
	if (before.Job.State.held() || before.BlocksBudget) && !next.BlocksBudget {
		change.Running = -1
	}
	return []platform.Write{platform.Put(QueueTable.Key(budgetOf(purse(before.Job.LaunchID, before.Job.Origin)), rand.Text()), change)}
}
