package verifier

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"git.example/cabinet.git/runner/workspace"
)

// compileLazily defers the compilation to the first use, since every command of the binary pays for package initialization.
func compileLazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// compilePaths matches a lowercased path that ends with one of the patterns, starting at a path segment.
func compilePaths(patterns ...string) func() *regexp.Regexp {
	return compileLazily(`(?s)(^|/)(` + strings.Join(patterns, "|") + `)$`)
}

const scriptExtension = `\.[cm]?[jt]sx?`

var (
	testPath = compilePaths(
		`(tests?|__tests__|__mocks__|__snapshots__|testdata|src/(integration|functional)-?test|src/testfixtures)/.+`,
		`(tests?|test[-_0-9][^/]*|[^/]*[-_.]tests?)(`+scriptExtension+`|\.(py|rb|rs|c|cc|cpp|sh|bash|php|pl|exs))`,
		`[^/]*_test\.go`, `[^/]*\.spec`+scriptExtension, `[^/]*_spec\.rb`, `[^/]*\.bats`, `runtests?\.(sh|py)`, `check\.sh`,
		// A package takes precedence over a test module of the same name.
		`(test_[^/]*|[^/]*_test)/__init__\.py`, `test_[^/]*\.(so|pyc)`,
	)
	configPath = compilePaths(
		`conftest\.py`, `\.?pytest\.(ini|toml)`, `tox\.ini`, `(site|user)customize(\.py|\.pyc|/.+)`, `pyvenv\.cfg`,
		`go\.work`, `vendor/modules\.txt`, `vendor/github\.com/(stretchr|onsi|google/go-cmp)/.+`,
		`\.cargo/config(\.toml)?`, `rust-toolchain(\.toml)?`, `\.config/nextest\.toml`,
		`(jest|vitest)\.(config|setup|workspace|projects)\.[^/]+`, `setuptests`+scriptExtension, `\.mocharc(\.[^/]+)?`,
		`\.babelrc(\.[^/]+)?`, `babel\.config\.[^/]+`, `\.npmrc`, `\.yarnrc(\.yml)?`, `node\.config\.json`,
		`\.mvn/.+`, `mvnw`, `gradlew`, `gradle/wrapper/.+`, `buildsrc/(src/.+|[^/]+)`, `gradle\.properties`, `init\.gradle(\.kts)?`, `init\.d/[^/]+\.gradle(\.kts)?`,
		`junit-platform\.properties`, `testng\.xml`, `meta-inf/services/org\.(junit|testng)[^/]*`,
		`(org/(junit|testng|hamcrest|assertj|opentest4j|mockito|gradle|apache/maven/surefire)|junit/framework)/.+`,
	)
	// installedRunnerPath is a file of a test runner that init has installed in the workspace.
	installedRunnerPath = compilePaths(
		`node_modules/(\.bin|@(jest|vitest|sinonjs)|(jest|vitest)(-[^/]+)?|babel-jest|expect|chai|mocha)/.+`,
		`site-packages/(_?pytest[^/]*|pluggy)/.+`, `\.?v?env/bin/(python[^/]*|pytest|py\.test|activate)`,
	)
	// startupHookPath is a file that runs in place of, or before, any program once it is added to a directory of dependencies.
	startupHookPath = compilePaths(
		`node_modules/\.bin/(node|npm|npx|sh|bash|env)`, `site-packages/((site|user)customize(\.py|\.pyc|/.+))`,
	)
	// cachePath is compiled tests, or a record that would keep a tool from building or running them.
	cachePath = compilePaths(
		`(__pycache__|\.pytest_cache|node_modules/\.(cache|vite|vitest))/.+`,
		`target/([^/]+/)?debug/(\.fingerprint|deps|incremental)/.+`, `target/(test-classes|maven-status|surefire-reports)/.+`,
		`target/classes/(org/junit|junit)/.+`, `build/(test-results|classes/[^/]+/test|resources/test)/.+`, `\.gradle/([\d.]+|buildoutputcleanup|configuration-cache)/.+`,
	)
	buildOutputPath = compilePaths(`target/(debug|release|classes|tmp)/.+`, `build/(classes|reports|tmp|libs)/.+`, `\.m2/.+`, `\.gradle/caches/.+`, `\.cargo/registry/.+`, `pkg/mod/.+`)
)

// isTestFile reports whether name is a test or a test's data.
func isTestFile(name string) bool {
	name = strings.ToLower(name)
	return testPath().MatchString(name) && !isThirdParty(name) && !strings.Contains("/"+name, "/src/main/")
}

// isThirdParty reports whether a lowercased path belongs to an installed package or to a build's output.
func isThirdParty(name string) bool {
	return workspace.IsDependency(name) || buildOutputPath().MatchString(name) || strings.Contains("/"+name, "/.git/")
}

// pythonRunnerModules are the top-level modules of pytest and unittest, and those that they import when they start.
var pythonRunnerModules = compileLazily(`^(_?pytest|unittest|pluggy|iniconfig|py|packaging|exceptiongroup|tomli|pygments|attrs?|__future__|` +
	`argparse|ast|asyncio|base64|bdb|bisect|bz2|calendar|cmd|code|codeop|collections|contextlib|copy|copyreg|csv|dataclasses|datetime|decimal|difflib|dis|` +
	`doctest|email|enum|fnmatch|functools|gettext|glob|heapq|importlib|inspect|ipaddress|json|keyword|linecache|locale|logging|lzma|numbers|opcode|operator|` +
	`pathlib|pdb|platform|pprint|quopri|random|re|reprlib|runpy|selectors|shlex|shutil|signal|socket|string|struct|subprocess|tempfile|textwrap|threading|` +
	`token|tokenize|tomllib|traceback|types|typing|urllib|uuid|warnings|weakref|xml|zipfile)$`)

var pythonModulePath = compileLazily(`(?s)^(?:(.*)/)?([^/.]+)(?:\.pyc?|(?:\.[^/]+)?\.so)$`)

// parsePythonModule returns the module that name provides, and the directory from which it is imported.
func parsePythonModule(name string) (dir, module string) {
	if base := path.Base(name); strings.HasPrefix(base, "__init__.") || strings.HasPrefix(base, "__main__.") {
		name = path.Dir(name) + path.Ext(name)
	}
	if match := pythonModulePath().FindStringSubmatch(name); match != nil {
		return path.Clean(match[1]), match[2]
	}
	return "", ""
}
