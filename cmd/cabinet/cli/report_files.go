package cli

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strings"

	"git.example/cabinet.git/shared/report"
)

// markdownText keeps names from becoming markup, links or mentions in a pull request.
func markdownText(text string) string {
	var escaped strings.Builder
	text = visible(text)
	for i, r := range text {
		if strings.ContainsRune("\\`*_[]<>|~&#$!", r) || i == 0 && strings.ContainsRune("+-=", r) && len(text) > 1 {
			escaped.WriteByte('\\')
		}
		// Hosts look for mentions and addresses after they undo escapes, so these need a word joiner.
		if escaped.WriteRune(r); r == '@' || r == '#' || strings.HasPrefix(text[i:], "://") || strings.HasSuffix(text[:i+1], "www") {
			escaped.WriteString("&#8288;")
		}
	}
	return escaped.String()
}

func markdownReport(title string, r report.Report) []byte {
	var page bytes.Buffer
	fmt.Fprintf(&page, "# %s\n\n%s\n", markdownText(title), markdownText(r.Summary))
	for _, section := range reportSections(r) {
		fmt.Fprintf(&page, "\n## %s\n\n", markdownText(section.heading))
		for i, row := range section.rows {
			if fmt.Fprintf(&page, "| %s |\n", strings.Join(each(row, markdownText), " | ")); i == 0 {
				fmt.Fprintf(&page, "|%s\n", strings.Repeat("---|", len(row)))
			}
		}
		for _, line := range section.lines {
			fmt.Fprintf(&page, "- %s\n", markdownText(line))
		}
	}
	return page.Bytes()
}

type junitSuites struct {
	XMLName xml.Name     `xml:"testsuites"`
	Name    string       `xml:"name,attr"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

// junitReport has a suite for each member. A low score is a measurement and not
// a failure: only a regression fails, and a case without a result is an error.
func junitReport(title string, r report.Report, allowDropped bool) []byte {
	all := junitSuites{Name: title}
	for i, m := range r.Members {
		suite := junitSuite{Name: m.Name}
		for at, c := range r.Cases {
			cell := m.Cell(at)
			test := junitCase{Class: m.Name, Name: caseLabel(c.Slug, c.Version, c.Variant), Output: cellText(cell) + ", " + formatCellCost(cell) + " a run"}
			if cell.Runs == 0 {
				test.Error, test.Output, suite.Errors = &junitMessage{"No run counts."}, "", suite.Errors+1
			}
			suite.Cases = append(suite.Cases, test)
		}
		if r.Baseline != nil {
			against := r.Baseline.Members[i]
			test := junitCase{Class: m.Name, Name: "against the baseline", Output: against.Sentence}
			switch message := (&junitMessage{against.Sentence}); against.Verdict {
			case report.Regressed:
				test.Failure, suite.Failures = message, 1
			case report.TooFewRuns:
				test.Error, suite.Errors = message, suite.Errors+1
			case report.NotCompared:
				test.Skipped, suite.Skipped = message, 1
			}
			suite.Cases = append(suite.Cases, test)
		}
		suite.Tests = len(suite.Cases)
		all.Suites = append(all.Suites, suite)
	}
	if suite := buildStudySuite(title, r, allowDropped); suite.Tests > 0 {
		all.Suites = append(all.Suites, suite)
	}
	text, _ := xml.MarshalIndent(all, "", "  ") // These types always marshal.
	return append(append([]byte(xml.Header), text...), '\n')
}

// buildStudySuite has a test for each thing that limits the report as a whole, and so none for a complete study.
func buildStudySuite(title string, r report.Report, allowDropped bool) junitSuite {
	suite := junitSuite{Name: title}
	add := func(name, sentence string, isError bool) {
		test := junitCase{Class: title, Name: name, Output: sentence}
		if isError {
			test.Error, suite.Errors = &junitMessage{sentence}, suite.Errors+1
		}
		suite.Cases, suite.Tests = append(suite.Cases, test), suite.Tests+1
	}
	if r.Missing != nil {
		add("runs left out", r.Missing.Sentence, r.Missing.CouldChangeVerdict)
	}
	if r.BudgetStop != nil {
		add("budget", r.BudgetStop.Sentence, true)
	}
	if r.Baseline != nil && len(r.Baseline.Notes) > 0 {
		add("cases and members of the baseline", strings.Join(r.Baseline.Notes, " "), !allowDropped && len(listDropped(r.Baseline)) > 0)
	}
	return suite
}
