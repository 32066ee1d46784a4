package cli_test

import (
	"os"
	"testing"

	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/platform/platformtest"
)

func TestCasesPush_RoundTripsScoringKeysAndSolution(t *testing.T) {
	u := signedIn(t)
	u.copyExampleCase()
	u.edit("case/case.yaml", "version: v1", "version: v1\neditable: [tests/, '*.ini']\nkeepProcesses: true\nresources: {cpus: 0.5, memoryMb: 512}")
	u.edit("case/case.yaml", "weight: 2", "weight: 2\n    report: out/*.xml")
	u.run(0, "cases push case")
	stored := decode[cases.CaseVersion](u.run(0, "cases show word-count --json"))
	if len(stored.Editable) != 2 || !stored.KeepProcesses || *stored.Resources.MemoryMB != 512 || stored.Checks[0].Report != "out/*.xml" || len(stored.Solution) != 1 {
		t.Errorf("stored = %+v, expected the keys of case.yaml and one solution file", stored)
	}
	u.run(0, "cases pull word-count")
	u.run(0, "cases push word-count").says("unchanged")
	u.write("case/solution/top.sh", "echo")
	u.run(1, "cases push case").says("new version")

	u.edit("case/case.yaml", "tests/", "../tests")
	u.edit("case/case.yaml", "512", "0")
	u.edit("case/case.yaml", "out/*.xml", "/out/[.xml")
	u.run(1, "cases push case --version v2").says("checks[0].report", "editable[0]", "memoryMb is 0; expected 16 to 1048576")
}

func TestCasesPush_VersionStoredWithoutSolutionIsUnchanged(t *testing.T) {
	u := signedIn(t)
	u.copyExampleCase()
	platformtest.Must(t, os.Rename("case/solution", "solution"))
	u.run(0, "cases push case").says("created")
	platformtest.Must(t, os.Rename("solution", "case/solution"))
	u.run(0, "cases push case").says("unchanged", "stored without a solution")
	u.write("case/prompt.md", "Another.")
	u.run(1, "cases push case").says("new version")
}
