package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"git.example/cabinet.git/cmd/cabinet/casefolder"
	"git.example/cabinet.git/cmd/cabinet/userfile"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/document"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/money"
)

// studyFile is a study as it is written. Its paths start at its own folder.
type studyFile struct {
	Name    string     `json:"name"`
	Cases   []string   `json:"cases"`
	Configs []string   `json:"configs"`
	Models  []string   `json:"models,omitempty"`
	Runs    int        `json:"runs"`
	Budget  *money.USD `json:"budget,omitzero"`
	Retries *int       `json:"retries,omitzero"`
}

// study is a launch that is ready to be asked for.
type study struct {
	request  launch.FanOut
	members  []member
	newCases []newCase
}

// studyCase is an entry of cases. folder is nil for one that is already stored.
type studyCase struct {
	launch.CaseChoice
	folder *casefolder.Case
}

// readStudy checks every file of a study, and stores nothing.
func (a *app) readStudy(ctx context.Context, path string) (*study, error) {
	file, err := userfile.Read[studyFile](path)
	if err != nil {
		return nil, err
	}
	written, defects, err := document.Decode[studyFile](file.JSON)
	if err != nil {
		return nil, err
	}
	written.check(&defects)
	chosen, problems, err := a.studyCases(ctx, filepath.Dir(path), written.Cases, &defects)
	if err != nil {
		return nil, err
	}
	var configFiles, configNames []string
	for _, entry := range written.Configs {
		if at, isPath := pathIn(filepath.Dir(path), entry); isPath {
			configFiles = append(configFiles, at)
		} else {
			configNames = append(configNames, entry)
		}
	}
	storedIDs, inline, configProblems, err := a.readStudyConfigs(ctx, configFiles)
	if err != nil {
		return nil, err
	}
	newCases, caseProblems, err := a.findNewCases(ctx, chosen)
	if err != nil {
		return nil, err
	}
	if problems = slices.Concat(file.Locate(defects...), problems, caseProblems, configProblems); len(problems) > 0 {
		return nil, nothingSaved(problems)
	}
	members, err := a.members(ctx, append(configNames, storedIDs...), written.Models, inline...)
	s := &study{members: members, newCases: newCases, request: launch.FanOut{
		Cases: each(chosen, func(c studyCase) launch.CaseChoice { return c.CaseChoice }), Members: each(members, member.choice),
		Runs: written.Runs, Label: strings.TrimSpace(written.Name), Budget: written.Budget, InlineConfigs: map[string]capset.Set{},
		RunOptions: launch.RunOptions{RetryCount: cmp.Or(written.Retries, new(1))},
	}}
	for _, config := range inline {
		s.request.InlineConfigs[config.Name] = config.CapabilitySet
	}
	return s, err
}

func (f studyFile) check(defects *defect.List) {
	require := func(at defect.Path, holds bool, message string) {
		if !holds {
			defects.AddFirst(defect.Defect{Locus: at, Code: "invalid", Message: message})
		}
	}
	require("name", strings.TrimSpace(f.Name) != "", "A study needs a name, which labels its launch.")
	require("cases", len(f.Cases) > 0, "Name at least one case.")
	require("configs", len(f.Configs) > 0, "Name at least one configuration.")
	require("runs", f.Runs >= 1, "This must be 1 or more.")
	require("retries", f.Retries == nil || *f.Retries >= 0, "This must be 0 or more.")
	require("budget", f.Budget == nil || f.Budget.Sign() > 0, "A budget is above 0 USD.")
}

// pathIn tells a path from the name of something stored. A file that was written on Windows may use backslashes.
func pathIn(dir, entry string) (path string, isPath bool) {
	path = strings.ReplaceAll(strings.TrimSpace(entry), `\`, "/")
	if filepath.IsAbs(path) {
		return path, true
	}
	_, err := os.Stat(filepath.Join(dir, path))
	return filepath.Join(dir, path), path != "" && (err == nil || strings.HasPrefix(path, ".") || userfile.FormatOf(path) != "")
}

func (a *app) studyCases(ctx context.Context, dir string, entries []string, defects *defect.List) (chosen []studyCase, problems userfile.Problems, err error) {
	for i, entry := range entries {
		name, variant, _ := strings.Cut(entry, ":")
		variant = cmp.Or(strings.TrimSpace(variant), cases.BaseVariant)
		path, isPath := pathIn(dir, name)
		if !isPath && !strings.Contains(name, "/") {
			choice, err := a.chooseCase(ctx, entry)
			if code := defect.CodeOf(err); err != nil && code != defect.NotFound {
				return nil, nil, err
			} else if err != nil {
				defects.Addf(defect.Path("cases").Index(i), "not_found", "%s It is not a folder beside the study either.", failureOf(err).Message)
			}
			choice.Variant = variant
			chosen = append(chosen, studyCase{CaseChoice: choice})
			continue
		}
		for _, folder := range caseFolders(path) {
			if read, err := casefolder.Read(folder, ""); err != nil {
				problems = append(problems, failureOf(err).Problems...)
			} else {
				a.warnOfIgnoredFiles(read)
				chosen = append(chosen, studyCase{launch.CaseChoice{Slug: read.Slug, Version: read.Version, Variant: variant}, read})
			}
		}
	}
	return chosen, problems, nil
}

// caseFolders returns the case at path or, if that is a folder of cases, each of them.
func caseFolders(path string) (folders []string) {
	if filepath.Base(path) == casefolder.ManifestFile {
		return []string{filepath.Dir(path)}
	}
	isCase := func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, casefolder.ManifestFile))
		return err == nil
	}
	entries, _ := os.ReadDir(path) // Reading it as a case reports the cause.
	for _, entry := range entries {
		if inner := filepath.Join(path, entry.Name()); !isCase(path) && isCase(inner) {
			folders = append(folders, inner)
		}
	}
	if len(folders) == 0 {
		return []string{path}
	}
	return folders
}
