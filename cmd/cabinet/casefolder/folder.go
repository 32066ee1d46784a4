// Package casefolder is the form that a test case has on disk.
package casefolder

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"git.example/cabinet.git/cmd/cabinet/userfile"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/document"
)

// The names in a case's folder.
const (
	ManifestFile   = "case.yaml"
	promptFile     = "prompt.md"
	readmeFile     = "README.md"
	filesFolder    = "files"
	specsFolder    = "specs"
	variantsFolder = "variants"
	checksFolder   = "checks"
	solutionFolder = "solution"
)

type manifest struct {
	Slug              string          `json:"slug"`
	Version           string          `json:"version,omitzero"`
	Name              string          `json:"name"`
	Init              string          `json:"init,omitzero"`
	Network           bool            `json:"network,omitzero"`
	MaxRuntimeSeconds *int            `json:"maxRuntimeSeconds,omitzero"`
	KeepProcesses     bool            `json:"keepProcesses,omitzero"`
	Resources         cases.Resources `json:"resources,omitzero"`
	Editable          []string        `json:"editable,omitempty"`
	Variants          []string        `json:"variants,omitempty"`
	Checks            []manifestCheck `json:"checks,omitempty"`
	// Verbatim admits files that are savedOnWindows.
	Verbatim bool `json:"verbatim,omitzero"`
	// IncludeIgnored takes the files that git ignores too.
	IncludeIgnored bool `json:"includeIgnored,omitzero"`
}

type manifestCheck struct {
	Name        string   `json:"name"`
	Command     string   `json:"command"`
	Weight      *float64 `json:"weight,omitzero"`
	TimeoutSecs *int     `json:"timeoutSecs,omitzero"`
	Report      string   `json:"report,omitzero"`
	// Folder is under checks/, and defaults to Name.
	Folder string `json:"folder,omitzero"`
}

// Case is a folder that has been read.
type Case struct {
	Slug, Version string
	Input         cases.CaseInput
	// Uploads holds, by digest, the files that Input points at.
	Uploads map[string]Upload
	// Ignored lists the paths that were skipped because git ignores them. A directory stands for all its files.
	Ignored []string

	manifest *userfile.File
	verbatim bool
	// origins maps a path in Input to the file that it came from.
	origins map[defect.Path]string
}

// Upload is a file that does not travel as text.
type Upload struct {
	Path string
	cases.UploadInput
}

// Read reads the case in dir. version, if given, replaces the manifest's. The error is userfile.Problems.
func Read(dir, version string) (*Case, error) {
	read, err := readFolder(dir, version)
	if err != nil {
		return nil, err
	}
	return read, nil
}

// readFolder is Read, but may return what it has read together with the problems.
func readFolder(dir, version string) (*Case, error) {
	file, err := userfile.Read[manifest](filepath.Join(dir, ManifestFile))
	if err != nil {
		return nil, err
	}
	m, defects, err := document.Decode[manifest](file.JSON)
	if err != nil {
		return nil, err
	}
	r := reader{Case: &Case{
		Slug: m.Slug, Version: cmp.Or(version, m.Version), Uploads: map[string]Upload{}, manifest: file, verbatim: m.Verbatim, origins: map[defect.Path]string{},
		Input: cases.CaseInput{
			Name: m.Name, Init: m.Init, Network: m.Network, MaxRuntimeSeconds: m.MaxRuntimeSeconds,
			KeepProcesses: m.KeepProcesses, Resources: m.Resources, Editable: m.Editable,
		},
	}}
	if len(defects) == 0 {
		defects = r.checkAddress()
	}
	r.problems = file.Locate(defects...)
	if !m.IncludeIgnored {
		problemCount := len(r.problems)
		if r.loadEnclosingIgnores(dir); len(r.problems) > problemCount {
			return nil, r.problems
		}
	}
	r.Input.Prompt = r.prompt("prompt", filepath.Join(dir, promptFile))
	top := r.expect(dir, "A case's folder has no such entry.", ManifestFile, promptFile, readmeFile, filesFolder, specsFolder, variantsFolder, checksFolder, solutionFolder)
	r.Input.Files, r.Input.Specs = r.tree("files", top[filesFolder], forWorkspace), r.tree("specs", top[specsFolder], forReading)
	if len(defects) == 0 { // Otherwise the manifest may not have named its folders.
		r.variants(top[variantsFolder], m.Variants)
		r.checks(top[checksFolder], m.Checks)
	}
	// The solution is read last and counted separately, so that it never changes how another file is stored.
	r.count = 0
	r.Input.Solution = r.tree(solutionFolder, top[solutionFolder], forWorkspace)
	if len(r.problems) > 0 {
		return r.Case, r.problems
	}
	return r.Case, nil
}

// checkAddress refuses the slugs and versions that cannot reach the server's own rules, since they go in the URL.
func (c *Case) checkAddress() (defects defect.List) {
	if strings.Trim(c.Slug, ". ") == "" {
		defects.Addf("slug", "blank", "Give the case a slug, such as word-count.")
	}
	if strings.Trim(c.Version, ". ") == "" {
		defects.Addf("version", "blank", "Give the case a version, such as v1, here or with --version.")
	}
	return defects
}

// Locate places the server's defects in the files that caused them.
func (c *Case) Locate(defects defect.List) (problems userfile.Problems) {
	for _, d := range defects {
		if origin, ok := c.origins[d.Place()]; ok {
			problems = append(problems, userfile.Problem{File: origin, Defect: d})
		} else {
			problems = append(problems, c.manifest.Locate(d)...)
		}
	}
	return problems
}

type reader struct {
	*Case
	problems         userfile.Problems
	count, textBytes int
	// ignores is nil if ignored files are included.
	ignores *gitIgnores
}

func (r *reader) prompt(at defect.Path, path string) string {
	r.origins[at] = path
	text, err := userfile.Text(path)
	if problems, ok := errors.AsType[userfile.Problems](err); ok {
		r.problems = append(r.problems, problems...)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n") // So that a checkout on any system gives the same version.
}

func (r *reader) variants(dir string, slugs []string) {
	folders := r.expect(dir, "case.yaml lists no such variant.", slugs...)
	for i, slug := range slugs {
		at, variant := defect.Path("variants").Index(i), cases.Variant{Slug: slug}
		if folders[slug] == "" && slug != cases.BaseVariant {
			r.lacks(at, variantsFolder, slug, folders)
		}
		parts := r.expect(folders[slug], "A variant's folder holds only prompt.md and specs.", promptFile, specsFolder)
		if parts[promptFile] != "" {
			variant.Prompt = r.prompt(at.Field("prompt"), parts[promptFile])
		}
		variant.Specs = r.tree(at.Field("specs"), parts[specsFolder], forReading)
		r.Input.Variants = append(r.Input.Variants, variant)
	}
}

func (r *reader) checks(dir string, checks []manifestCheck) {
	names := make([]string, len(checks))
	for i, check := range checks {
		names[i] = cmp.Or(check.Folder, check.Name)
	}
	folders := r.expect(dir, "No check in case.yaml has this name or folder.", names...)
	for i, check := range checks {
		at := defect.Path("checks").Index(i)
		if check.Folder != "" && folders[check.Folder] == "" {
			r.lacks(at.Field("folder"), checksFolder, check.Folder, folders)
		}
		r.Input.Checks = append(r.Input.Checks, cases.Check{
			Name: check.Name, Command: check.Command, Weight: check.Weight, TimeoutSecs: check.TimeoutSecs, Report: check.Report,
			Files: r.tree(at.Field("files"), folders[names[i]], forChecking),
		})
	}
}

func (r *reader) lacks(at defect.Path, parent, name string, folders map[string]string) {
	r.problems = append(r.problems, r.manifest.Locate(defect.Defect{
		Locus: at, Code: "missing", Found: defect.Excerpt(name),
		Message: "There is no such folder in " + parent + "/." + defect.Hint(name, slices.Sorted(maps.Keys(folders))),
	})...)
}
