package casefolder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"git.example/cabinet.git/cmd/cabinet/userfile"
	"git.example/cabinet.git/shared/cases"
)

// Download writes the upload with that digest into a file.
type Download func(digest string, into io.WriterAt) error

// Write makes the folder dir, which must not exist, from a stored version. A failure leaves nothing behind.
func Write(dir string, stored cases.CaseVersion, download Download) (err error) {
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(dir)), 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already: move it away, or choose another folder with --dir", dir)
	} else if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(dir) // The first error is the one to tell.
		}
	}()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	m, files := layOut(stored)
	for _, variant := range stored.Variants {
		if err := root.MkdirAll(path.Join(variantsFolder, variant.Slug), 0o777); err != nil {
			return err
		}
	}
	for name, file := range files {
		if err := writeFile(root, name, file, download); err != nil {
			return fmt.Errorf("writing %s: %w", name, err)
		}
	}
	if err := writeManifest(root, m); err != nil {
		return err
	}
	// What was stored has to be pushed again as it is, whatever git ignores here and however it was saved.
	read, problems := readFolder(dir, "")
	if m.IncludeIgnored = hasCode(problems, ignoredCode) || read != nil && len(read.Ignored) > 0; m.IncludeIgnored {
		if err := writeManifest(root, m); err != nil {
			return err
		}
		_, problems = readFolder(dir, "")
	}
	if m.Verbatim = hasCode(problems, windowsCode); m.Verbatim {
		return writeManifest(root, m)
	}
	return nil
}

func hasCode(err error, code string) bool {
	problems, _ := errors.AsType[userfile.Problems](err)
	return slices.ContainsFunc(problems, func(p userfile.Problem) bool { return p.Code == code })
}

func writeManifest(root *os.Root, m manifest) error {
	text, err := userfile.Encode(m, userfile.YAML, "")
	if err != nil {
		return err
	}
	return root.WriteFile(ManifestFile, text, 0o666)
}

// layOut returns the manifest, and every other file of the folder by its path there.
func layOut(stored cases.CaseVersion) (manifest, cases.Files) {
	m := manifest{
		Slug: stored.Slug, Version: stored.Version, Name: stored.Name, Init: stored.Init, Network: stored.Network, MaxRuntimeSeconds: stored.MaxRuntimeSeconds,
		KeepProcesses: stored.KeepProcesses, Resources: stored.Resources, Editable: stored.Editable,
	}
	all := cases.Files{promptFile: {Text: stored.Prompt}}
	add := func(files cases.Files, folder ...string) {
		for name, file := range files {
			all[path.Join(path.Join(folder...), name)] = file
		}
	}
	add(stored.Files, filesFolder)
	add(stored.Specs, specsFolder)
	add(stored.Solution, solutionFolder)
	for _, variant := range stored.Variants {
		m.Variants = append(m.Variants, variant.Slug)
		add(variant.Specs, variantsFolder, variant.Slug, specsFolder)
		if variant.Prompt != "" {
			add(cases.Files{promptFile: {Text: variant.Prompt}}, variantsFolder, variant.Slug)
		}
	}
	taken := map[string]bool{}
	for _, check := range stored.Checks {
		taken[check.Name] = true
	}
	for _, check := range stored.Checks {
		written := manifestCheck{Name: check.Name, Command: check.Command, Weight: check.Weight, TimeoutSecs: check.TimeoutSecs, Report: check.Report}
		folder := userfile.SafeName(check.Name)
		if folder != check.Name && len(check.Files) > 0 {
			for base, n := folder, 2; taken[folder]; n++ {
				folder = fmt.Sprintf("%s-%d", base, n)
			}
			written.Folder, taken[folder] = folder, true
		}
		add(check.Files, checksFolder, folder)
		m.Checks = append(m.Checks, written)
	}
	return m, all
}

func writeFile(root *os.Root, name string, file cases.File, download Download) error {
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if file.Upload == nil {
		return root.WriteFile(name, []byte(file.Text), 0o666)
	}
	mode := fs.FileMode(0o666)
	if file.Upload.Executable {
		mode = 0o777
	}
	target, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return errors.Join(download(file.Upload.SHA256, target), target.Close())
}
