// Package scoring runs honest and cheating agents through the binary, with each real test runner.
package scoring
