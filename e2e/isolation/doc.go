// Package isolation tests, through the binary, that a run can harm neither other runs nor the server's files.
package isolation
