package verifier

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	// testConfigKeys are the keys of package.json that configure a test runner.
	testConfigKeys = []string{"jest", "vitest", "mocha", "ava", "tap", "c8", "nyc", "babel", "config"}
	testScriptName = compileLazily(`^(pre|post)?(test|check|verify|lint|coverage|spec)\b|\btests?\b`)
	calledScript   = compileLazily(`\b(?:run|run-script|yarn|pnpm) +(?:-\S+ +)*(?:run +)?([\w:.-]+)`)
)

type jsonObject = map[string]jsontext.Value

// mergePackageJSON restores the test scripts, the scripts that they call, and the test runners' configuration.
func mergePackageJSON(baseline, current []byte) []byte {
	var before, after, scriptsBefore, scriptsAfter jsonObject
	if json.Unmarshal(current, &after) != nil || after == nil {
		return baseline
	}
	// What is absent or malformed has no keys.
	_ = json.Unmarshal(baseline, &before)
	_ = json.Unmarshal(before["scripts"], &scriptsBefore)
	if _ = json.Unmarshal(after["scripts"], &scriptsAfter); scriptsAfter == nil {
		scriptsAfter = jsonObject{}
	}
	protected := slices.DeleteFunc(slices.Collect(maps.Keys(scriptsBefore)), func(name string) bool { return !testScriptName().MatchString(name) })
	for i := 0; i < len(protected); i++ {
		for _, match := range calledScript().FindAllSubmatch(scriptsBefore[protected[i]], -1) {
			if name := string(match[1]); scriptsBefore[name] != nil && !slices.Contains(protected, name) {
				protected = append(protected, name)
			}
		}
	}
	var hasChangedScripts bool
	for _, name := range protected {
		hasChangedScripts = restoreKeys(scriptsBefore, scriptsAfter, name, "pre"+name, "post"+name) || hasChangedScripts
	}
	if !restoreKeys(before, after, testConfigKeys...) && !hasChangedScripts {
		return current
	}
	// Both objects were decoded from JSON, so they encode.
	after["scripts"], _ = json.Marshal(scriptsAfter, json.Deterministic(true))
	merged, _ := json.Marshal(after, json.Deterministic(true), jsontext.WithIndent("  "))
	return merged
}

// restoreKeys gives each of keys in after the value that it has in before, and reports whether any differed.
func restoreKeys(before, after jsonObject, keys ...string) (hasChanged bool) {
	canonicalize := func(value jsontext.Value) string {
		value = value.Clone()
		_ = value.Canonicalize() // An absent value stays empty.
		return string(value)
	}
	for _, key := range keys {
		hasChanged = hasChanged || canonicalize(before[key]) != canonicalize(after[key])
		if delete(after, key); before[key] != nil {
			after[key] = before[key]
		}
	}
	return hasChanged
}
