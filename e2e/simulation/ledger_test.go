package simulation

import (
	"math"
	"slices"

	"git.example/cabinet.git/shared/money"
)

// ledger is what the actors were told, which the audit holds Cabinet to.
type ledger struct {
	// models has each slug's descriptions, and runs each id's tokens, with "" for a deletion.
	models, runs map[string]register
	// superseded holds the ETags under which a save was acknowledged.
	superseded map[string]bool
	// launches gives the id that each Idempotency-Key got.
	launches map[string]string
	// jobs lists the ids that actors have heard of.
	jobs []string
	// started gives the claim under which each job was started.
	started map[string]string
	// allowances gives the allowance of each job's latest claim, where it had one.
	allowances map[string]*money.USD
	// events is how many of each job's were acknowledged.
	events map[string]int
	// canceled holds the jobs whose cancel was acknowledged.
	canceled map[string]bool
	// mayCancel holds the jobs and launches that anyone has tried to cancel, or "" for all.
	mayCancel map[string]bool
	// filled holds the studies whose fill or run was acknowledged, and halted those that anyone has tried to halt.
	filled, halted map[string]bool
	// probes lists those whose start was acknowledged, and paidCalls counts what OpenRouter billed for any.
	probes    []string
	paidCalls int64
}

func newLedger() ledger {
	return ledger{
		models: map[string]register{}, runs: map[string]register{}, superseded: map[string]bool{}, launches: map[string]string{},
		allowances: map[string]*money.USD{}, started: map[string]string{}, events: map[string]int{}, canceled: map[string]bool{}, mayCancel: map[string]bool{},
		filled: map[string]bool{}, halted: map[string]bool{},
	}
}

// register is the writes to one record that may have taken effect.
type register []entry

type entry struct {
	value string
	// A write took effect between these steps. One that is in doubt may do so at any later time, or never.
	from, until int
}

const inDoubt = math.MaxInt

func (r register) with(value string, answer reply) register {
	switch {
	case answer.acknowledged():
		return append(r, entry{value, answer.asked, answer.answered})
	case answer.inDoubt():
		return append(r, entry{value, answer.asked, inDoubt})
	}
	return r
}

// allows reports whether the record can end with the value: some write of it
// was not over before an acknowledged one began. A record starts as "".
func (r register) allows(value string) bool {
	return slices.ContainsFunc(append(register{{"", -1, -1}}, r...), func(last entry) bool {
		return last.value == value && !slices.ContainsFunc(r, func(other entry) bool { return other.until != inDoubt && other.from > last.until })
	})
}

func (r register) mayBeDeleted() bool {
	return slices.ContainsFunc(r, func(e entry) bool { return e.value == "" })
}
