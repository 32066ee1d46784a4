package launch

import (
	"cmp"
	"fmt"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

// checkCost holds a member to the budget, or warns that nothing bounds its spend.
func (p *plan) checkCost(at defect.Path, member runs.MemberSketch) {
	name, budget := cmp.Or(member.Preset, "the set"), p.record.Budget
	d := defect.Defect{Locus: "limits.maxCost", Path: at}
	switch {
	case member.MaxCost == nil && budget == nil:
		p.warnings.Addf(d.Locus, "no_cost_ceiling", "`%s` sets no maxCost, so nothing bounds what one of its runs can spend.", name)
	case member.MaxCost == nil:
		d.Code, d.Message = "missing", fmt.Sprintf("A budget needs a maxCost on every member, and `%s` has none.", name)
		p.defects.Add(d)
	case budget != nil && budget.Sign() > 0 && member.MaxCost.Cmp(*budget) > 0:
		d.Code, d.Found = "over_budget", member.MaxCost.String()
		d.Message = fmt.Sprintf("The maxCost of `%s` is %s USD; expected at most the budget of %s USD.", name, member.MaxCost, budget)
		p.defects.Add(d)
	}
}

// worstCase is what the launch costs if every attempt reaches its maxCost, or
// nil if a member has none.
func worstCase(record runs.LaunchRecord) *money.USD {
	var worst money.USD
	for _, member := range record.Members {
		if member.MaxCost == nil {
			return nil
		}
		worst = worst.Add(member.MaxCost.Times(int64(len(record.Cases) * record.Runs * (1 + record.RetryCount))))
	}
	if record.Budget != nil && record.Budget.Cmp(worst) < 0 {
		return record.Budget
	}
	return &worst
}
