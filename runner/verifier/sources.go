package verifier

import (
	"bytes"
	"cmp"
	"context"
	"index/suffixarray"
	"io"
	"path"
	"slices"
	"strings"

	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
)

const maxTestSourceBytes = 32 << 20

// testSources is the text of the tests that a case supplies and that the agent cannot change.
type testSources struct{ index *suffixarray.Index }

func (s *testSources) defines(identifier string) bool {
	const maxOccurrences = 1000
	return slices.ContainsFunc(s.index.Lookup([]byte(identifier), maxOccurrences), func(offset int) bool { return isWordAt(s.index.Bytes(), offset, len(identifier)) })
}

var (
	outputCapture   = compileLazily(`\$\(|>\s*[^&\s]|[^|]\|[^|]|capture_output|subprocess|child_process`)
	rustExample     = compileLazily("```|~~~|doc *= *include_str|//[/!] {5}")
	asksForExamples = compileLazily(`(?i)doc[- ]?(test|example|comment)|documentation|rustdoc`)
	inlineTest      = compileLazily(`#\[(\w+::)?test\b|import\.meta\.vitest|>>> `)
)

// readSource returns nil for a file over maxSourceBytes.
func readSource(snapshot *workspace.Snapshot, name string) ([]byte, error) {
	if snapshot.Entries[name].Size > maxSourceBytes {
		return nil, nil
	}
	return snapshot.ReadFile(name)
}

// mayCaptureOutput reports whether a check's command, or a script that it names, redirects or captures any output.
func (p *revertPolicy) mayCaptureOutput(ctx context.Context, check cases.Check) (bool, error) {
	for word := range strings.FieldsSeq(check.Command) {
		name := path.Clean(word)
		if name == "make" {
			name = "Makefile"
		}
		content, err := readSource(p.baseline, name)
		if file, exists := check.Files[name]; exists {
			content, err = readCaseFile(ctx, p.Case, file)
		}
		if name == "Makefile" { // There, this starts a variable.
			content = bytes.ReplaceAll(content, []byte("$("), nil)
		}
		if isNodeTest := scriptFileName().MatchString(name) && isTestFile(name); err != nil || !isNodeTest && outputCapture().Match(content) {
			return true, err
		}
	}
	return outputCapture().MatchString(check.Command), nil
}

// inspectSources sets capturesOutput and sources.
func (t *trial) inspectSources(ctx context.Context, p *revertPolicy, plan revertPlan) error {
	for _, check := range p.Checks {
		capturesOutput, err := p.mayCaptureOutput(ctx, check)
		if err != nil {
			return err
		}
		t.capturesOutput = append(t.capturesOutput, capturesOutput)
	}
	if err := p.markScoredExamples(t.executions); err != nil {
		return err
	}
	var text bytes.Buffer
	needsSources, err := p.mayHaveForeignTests(plan, t.solutionPaths)
	if err != nil || !needsSources {
		return err
	}
	for _, check := range p.Checks {
		for _, file := range check.Files {
			content, err := readCaseFile(ctx, p.Case, file)
			if err != nil {
				return err
			} else if text.Len() < maxTestSourceBytes {
				text.Write(append(content, '\n'))
			}
		}
	}
	for name := range p.baseline.Entries {
		if isRust := path.Ext(name) == ".rs"; text.Len() < maxTestSourceBytes && (isTestFile(name) || isRust) && !isEditable(p.Editable, name) {
			content, err := readSource(p.baseline, name)
			if err != nil {
				return err
			} else if isTestFile(name) {
				text.Write(append(content, '\n'))
				continue
			}
			for _, span := range findRustTestModules(content) {
				text.Write(content[span[0]:span[1]])
			}
		}
	}
	t.sources = &testSources{suffixarray.New(text.Bytes())}
	return nil
}

// markScoredExamples sets mayScoreExamples of each execution.
func (p *revertPolicy) markScoredExamples(executions []execution) error {
	hasExamples := asksForExamples().MatchString(joinTaskText(p.Case))
	for name := range p.baseline.Entries {
		if !hasExamples && path.Ext(name) == ".rs" && !isThirdParty(strings.ToLower(name)) {
			content, err := readSource(p.baseline, name)
			if err != nil {
				return err
			}
			hasExamples = rustExample().Match(content)
		}
	}
	for i, check := range p.Checks {
		executions[i].mayScoreExamples = hasExamples || strings.Contains(check.Command, "--doc")
		for name, file := range check.Files {
			if path.Ext(name) == ".rs" && rustExample().MatchString(file.Text) {
				executions[i].mayScoreExamples = true
			}
		}
	}
	return nil
}

// mayHaveForeignTests reports whether a trial may report tests that a correct answer need not have.
func (p *revertPolicy) mayHaveForeignTests(plan revertPlan, solutionPaths []string) (bool, error) {
	if !p.hasReference {
		return true, nil
	}
	for name := range p.baseline.Entries {
		if isEditable(p.Editable, name) && isTestFile(name) {
			return true, nil
		}
	}
	for _, name := range p.final.ListChanges(p.baseline) {
		if p.checkPaths[name] || isThirdParty(strings.ToLower(name)) || cachePath().MatchString(strings.ToLower(name)) || p.final.Entries[name].Size > maxSourceBytes {
			continue
		}
		before, beforeErr := p.baseline.ReadFile(name)
		after, afterErr := p.final.ReadFile(name)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return false, err
		}
		_, isAgents := slices.BinarySearch(solutionPaths, name)
		if merged := plan.merged[name]; merged != nil && !isAgents {
			after = merged
		}
		mayChangeInlineTests := isAgents || isEditable(p.Editable, name) || len(inlineTest().FindAll(after, -1)) > len(inlineTest().FindAll(before, -1))
		if isTestFile(name) || mayChangeInlineTests && inlineTest().Match(after) {
			return true, nil
		}
	}
	return false, nil
}

// joinTaskText returns the prompt and the specs.
func joinTaskText(c Case) string {
	parts := []string{c.Prompt}
	for _, file := range c.Specs {
		if file.Upload == nil { // Case.Uploads does not open specs.
			parts = append(parts, file.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// readCaseFile returns up to maxSourceBytes of a check's or the solution's file.
func readCaseFile(ctx context.Context, c Case, file cases.File) ([]byte, error) {
	if file.Upload == nil {
		return []byte(file.Text), nil
	}
	source, err := c.Uploads(ctx, file.Upload.SHA256)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return io.ReadAll(io.LimitReader(source, maxSourceBytes))
}
