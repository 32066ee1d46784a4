package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// credentialSearchDepth reaches a prefix's etc/npmrc and conf/settings.xml, without reading a whole toolchain at start.
const credentialSearchDepth = 2

// credentialNames are the files and directories in which tools store tokens and passwords.
var credentialNames = []string{
	"credentials", "credentials.toml", "credentials.json", ".credentials.json", "auth.json", "auth.toml",
	".npmrc", "npmrc", ".yarnrc", ".yarnrc.yml", ".pypirc", "pip.conf", ".condarc", "settings.xml", "settings-security.xml", "gradle.properties",
	".netrc", ".git-credentials", ".git", ".env", ".envrc", ".ssh", ".aws", ".gnupg", ".docker", ".kube", "signing.key",
}

// findCredentials lists the credential files that lie at most depth levels below dir.
func findCredentials(dir string, depth int) (paths []string) {
	entries, _ := os.ReadDir(dir) // A file has no entries, and a run cannot list what the runner cannot.
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case isCredential(path):
			paths = append(paths, path)
		case entry.IsDir() && depth > 1:
			paths = append(paths, findCredentials(path, depth-1)...)
		}
	}
	return paths
}

func isCredential(path string) bool {
	name := filepath.Base(path)
	if name == "credentials" { // As a directory, it is a library's package.
		info, err := os.Stat(path)
		return err == nil && !info.IsDir()
	}
	return slices.Contains(credentialNames, name) || strings.HasPrefix(name, ".env.") || strings.HasSuffix(path, "/.cargo/config.toml")
}
