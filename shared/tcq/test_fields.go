package tcq

// The fields of a test. A query that names one is evaluated over a row for each test of each run.
const (
	TestField       = "test"
	TestCheckField  = "test.check"
	TestFailedField = "test.failed"
)

// IsTestField reports whether name is a field of a test, which no run's document has.
func IsTestField(name string) bool {
	return name == TestField || name == TestCheckField || name == TestFailedField
}
