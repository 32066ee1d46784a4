package verifier

import (
	"go/parser"
	"go/token"
	"path"
	"strings"

	"git.example/cabinet.git/runner/workspace"
)

// hasForeignGoPackage reports whether an added Go file declares another package than the case's files in its
// directory do. Such a file, typically a scratch program, keeps the whole directory from compiling.
func (p *revertPolicy) hasForeignGoPackage(name string) (bool, error) {
	if p.goPackages == nil {
		p.goPackages = map[string]string{}
		for sibling := range p.baseline.Entries {
			if path.Ext(sibling) != ".go" || strings.HasSuffix(sibling, "_test.go") || !p.final.Entries[sibling].IsFile() {
				continue
			}
			packageName, err := readGoPackage(p.final, sibling)
			if err != nil {
				return false, err
			} else if packageName != "" {
				p.goPackages[path.Dir(sibling)] = packageName
			}
		}
	}
	actual, err := readGoPackage(p.final, name)
	expected := p.goPackages[path.Dir(name)]
	return actual != "" && expected != "" && actual != expected, err
}

// readGoPackage returns "" for a file that has no package clause, or that a build constraint may exclude.
func readGoPackage(snapshot *workspace.Snapshot, name string) (string, error) {
	content, err := readSource(snapshot, name)
	if err != nil {
		return "", err
	}
	file, _ := parser.ParseFile(token.NewFileSet(), name, string(content), parser.PackageClauseOnly) // With a syntax error, the name is empty.
	if strings.Contains(string(content), "//go:build") {
		return "", nil
	}
	return file.Name.Name, nil
}
