package cli_test

import "testing"

func TestCasesCheck_ChecksCasesWithoutASolution(t *testing.T) {
	u := confined(t)
	for slug, command := range map[string]string{"unsolved": "test -f answer", "free": "test -d .", "broken": "test -f answer && absent-runner"} {
		u.write("suite/"+slug+"/case.yaml", "slug: "+slug+"\nname: N\nchecks:\n  - name: suite\n    command: "+command+"\n")
		u.write("suite/"+slug+"/prompt.md", "Write the file named answer.\n")
	}
	u.run(0, "cases check suite/unsolved").says("suite fails -", "restore files from git scores 0", "has no solution/")
	u.run(1, "cases check suite").says("needs absent-runner", "untouched workspace passes", "unsolved ok", "2 cases")
}
