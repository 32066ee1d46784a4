package outcomes

import (
	"fmt"
	"math"
	"strings"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
)

// The promises that an audit checks.
const (
	bias      = "bias"
	overspend = "overspend"
	wrongBill = "wrong bill"
)

// audit gathers what the studies have shown.
type audit struct {
	violations map[string][]string
	// scores has each model's reported mean score in every study whose budget was ample.
	scores map[string][]float64
	// seen counts the injected faults and the runs' states.
	seen map[string]int
	bill money.USD
}

func (a *audit) addViolation(promise, format string, args ...any) {
	a.violations[promise] = append(a.violations[promise], fmt.Sprintf(format, args...))
}

// sumBillsByJob returns what the provider has billed for each job, in the generations that it still lists.
func (w *world) sumBillsByJob() map[string]money.USD {
	w.mu.Lock()
	defer w.mu.Unlock()
	bills := map[string]money.USD{}
	for _, generation := range w.openRouter.ListGenerations() {
		jobID := w.jobOfSession[generation.Session]
		bills[jobID] = bills[jobID].Add(money.MustParse(generation.Cost))
	}
	return bills
}

func (w *world) readReport(s study) report.Report {
	return servertest.Read[report.Report](w.user.Do("GET /gg/launches/"+s.launchID+"/report", nil))
}

func (w *world) auditStudy(a *audit, s study, bills map[string]money.USD) {
	var bill money.USD
	for _, record := range servertest.Pages[runs.RunRecord](w.user, "/runs?launch="+s.launchID) {
		billed := bills[record.ID]
		if recorded := record.Metrics.Cost.Actual; billed.Sign() > 0 && (recorded == nil || !recorded.Equal(billed)) {
			a.addViolation(wrongBill, "seed %d: %s records %v USD, and was billed %s", s.seed, record.ID, recorded, billed)
		}
		if billed.Cmp(maxCost) > 0 {
			a.addViolation(overspend, "seed %d: %s was billed %s USD under a maxCost of %s", s.seed, record.ID, billed, maxCost)
		}
		w.auditOutcome(a, s, record)
	}
	for jobID, billed := range bills {
		if strings.HasPrefix(jobID, s.launchID) {
			bill = bill.Add(billed)
		}
	}
	if a.bill = a.bill.Add(bill); bill.Cmp(s.budget) > 0 || bill.Cmp(s.worstCase) > 0 {
		a.addViolation(overspend, "seed %d: billed %s USD under a budget of %s and a worst case of %s", s.seed, bill, s.budget, s.worstCase)
	}
	reported := w.readReport(s)
	if reported.Spent == nil || !reported.Spent.Equal(bill) {
		a.addViolation(wrongBill, "seed %d: the report has spent = %v, and the bill is %s USD", s.seed, reported.Spent, bill)
	}
	if s.ampleBudget && reported.BudgetStop != nil {
		a.addViolation(bias, "seed %d: an ample budget stopped runs", s.seed)
	}
	for i, member := range reported.Members {
		if s.ampleBudget && member.MeanScore != nil {
			a.scores[modelIDs[i]] = append(a.scores[modelIDs[i]], *member.MeanScore)
		}
	}
}

// auditOutcome holds one record to what its model really did.
func (w *world) auditOutcome(a *audit, s study, record runs.RunRecord) {
	w.mu.Lock()
	truth := w.attempts[record.ID]
	w.mu.Unlock()
	if a.seen[string(record.Status.State)]++; truth == nil { // The budget stopped it before its first request.
		return
	}
	for fault, count := range truth.faults {
		a.seen[fault] += count
	}
	switch {
	case record.Counted && (*record.Score == 1) != (truth.behaviour == solves):
		a.addViolation(bias, "seed %d: %s scores %v, and its model %s amid the faults %v: %s", s.seed, record.ID, *record.Score, truth.behaviour, truth.faults, record.Status.Detail)
	case !record.Counted && !record.Status.StoppedByBudget && len(truth.faults) == 0:
		a.addViolation(bias, "seed %d: %s is left out with no fault injected, and its model %s: %s", s.seed, record.ID, truth.behaviour, record.Status.Detail)
	}
}

// auditScores compares each model's mean reported score with its true score, allowing four standard errors. It returns a summary.
func (a *audit) auditScores(runsPerStudy int) (summary string) {
	for _, id := range modelIDs {
		var sum float64
		for _, score := range a.scores[id] {
			sum += score
		}
		count, expected := float64(len(a.scores[id])), trueScores[id]
		standardError := math.Sqrt(expected * (1 - expected) / (count * float64(runsPerStudy)))
		line := fmt.Sprintf("%s: reported %.4f, true %.2f, standard error %.4f over %.0f studies. ", id, sum/count, expected, standardError, count)
		if summary += line; !(math.Abs(sum/count-expected) <= 4*standardError) {
			a.addViolation(bias, "%s", line)
		}
	}
	return summary
}
