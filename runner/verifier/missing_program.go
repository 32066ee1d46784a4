package verifier

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

var (
	notFoundMessage = compileLazily(`(?m)(?:^|: )([\w.+-]+): (?:command )?not found\r?$|python[\d.]*: No module named (pytest)$|` +
		`(?:env|make|timeout)[^:\n]*: (?:failed to run command )?[‘']?([\w.+-]+)[’']?: No such file or directory`)
	toolchainProgram = compileLazily(`^(python[\d.]*|pytest|uv|go|cargo|rustc|node|npm|npx|yarn|pnpm|jest|vitest|mocha|tsc|java|javac|mvn|gradle|` +
		`make|cmake|cc|gcc|g\+\+|clang|ruby|bundle|php|perl|dotnet|bash|bats|jq)$`)
	// definesCommands matches a command under which the agent's own files may supply a program.
	definesCommands = compileLazily(`(^|[\s;&(])(\.|source|eval) |PATH=`)
)

// findMissingProgram returns a program that a check's output reports as not found and that no agent could supply, or "".
func findMissingProgram(command, output string, hasNetwork bool) string {
	for _, match := range notFoundMessage().FindAllStringSubmatch(output, -1) {
		program := match[1] + match[2] + match[3]
		if hasFallback(command, program) {
			continue
		}
		isCalled := match[2] != "" || slices.Contains(analyzeCommand(command).programs, program)
		// With the network, an agent may install a project's own dependencies.
		if isCalled && !definesCommands().MatchString(command) || toolchainProgram().MatchString(program) && !hasNetwork {
			return program
		}
	}
	return ""
}

// hasFallback reports whether script calls program on the left of an || whose right side may succeed.
func hasFallback(script, program string) bool {
	file := parseCommand(script)
	if file == nil {
		return false
	}
	listPrograms := func(node syntax.Node) []string {
		return analyzeCommand(script[node.Pos().Offset():node.End().Offset()]).programs
	}
	for node := range syntax.Preorder(file) {
		if binary, ok := node.(*syntax.BinaryCmd); ok && binary.Op == syntax.OrStmt && slices.Contains(listPrograms(binary.X), program) &&
			!slices.ContainsFunc(listPrograms(binary.Y), func(name string) bool { return name == "exit" || name == "false" || name == program }) {
			return true
		}
	}
	return false
}
