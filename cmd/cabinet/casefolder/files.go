package casefolder

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"git.example/cabinet.git/cmd/cabinet/userfile"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/defect"
)

// Text travels inside the request, up to these sizes. Changing them would make an
// unchanged folder conflict with the version that it was pushed as.
const (
	maxTextFile  = 64 << 10
	maxTextTotal = 1 << 20
)

func isLitter(name string) bool {
	return strings.HasPrefix(name, "._") || slices.Contains([]string{".git", ".ds_store", "__macosx", "thumbs.db", "desktop.ini"}, strings.ToLower(name))
}

func (r *reader) refuse(path, code, format string, args ...any) {
	if len(r.problems) < defect.MaxListed {
		r.problems = append(r.problems, userfile.NewProblem(path, code, format, args...))
	}
}

// entries lists the plain files and folders in dir, which may be "" for none. It adds those that git ignores to Ignored instead.
func (r *reader) entries(dir string) (plain []fs.DirEntry) {
	if dir == "" {
		return nil
	}
	all, err := os.ReadDir(dir)
	if err != nil {
		r.problems = append(r.problems, userfile.Unreadable(dir, err))
	}
	r.loadNestedIgnores(dir)
	for _, entry := range all {
		switch path := filepath.Join(dir, entry.Name()); {
		case isLitter(entry.Name()):
		case r.isIgnored(path):
			r.Ignored = append(r.Ignored, path)
		case entry.Type()&fs.ModeSymlink != 0:
			r.refuse(path, "symlink", "This is a symbolic link. Copy what it points at, or make the link in init.")
		case !entry.IsDir() && !entry.Type().IsRegular():
			r.refuse(path, "special", "This is neither a file nor a folder.")
		case !utf8.ValidString(entry.Name()):
			r.refuse(path, "encoding", "This name is not UTF-8.")
		default:
			plain = append(plain, entry)
		}
	}
	return plain
}

// expect returns the paths of the entries of dir that have one of the names, and
// refuses the others. Hidden files, such as .gitignore, belong to other tools.
func (r *reader) expect(dir, refusal string, names ...string) map[string]string {
	paths := map[string]string{}
	for _, entry := range r.entries(dir) {
		if name := entry.Name(); slices.Contains(names, name) {
			paths[name] = filepath.Join(dir, name)
		} else if !strings.HasPrefix(name, ".") {
			r.refuse(filepath.Join(dir, name), "stray", "%s%s", refusal, defect.Hint(name, names))
		}
	}
	return paths
}

// tree reads every file under dir as the file map at that path of the input.
func (r *reader) tree(at defect.Path, dir string, purpose role) cases.Files {
	files := cases.Files{}
	var walk func(dir, prefix string)
	walk = func(dir, prefix string) {
		for _, entry := range r.entries(dir) {
			path, name := filepath.Join(dir, entry.Name()), prefix+entry.Name()
			if r.count > cases.MaxFiles {
				return
			}
			if entry.IsDir() {
				fileCount, ignoredCount := len(files), len(r.Ignored)
				if walk(path, name+"/"); len(files) == fileCount && len(r.Ignored) > ignoredCount+1 {
					r.Ignored = append(r.Ignored[:ignoredCount], path+string(filepath.Separator))
				}
				continue
			}
			if r.count++; r.count > cases.MaxFiles {
				r.refuse(path, "too_many", "A case has at most %d files. Add an archive, and unpack it in init.", cases.MaxFiles)
			}
			file, err := r.file(path, purpose)
			if err != nil {
				r.problems = append(r.problems, userfile.Unreadable(path, err))
			}
			files[name], r.origins[at.Field(defect.Excerpt(name))] = file, path
		}
	}
	walk(dir, "")
	return files
}

// file returns the content byte for byte: as text if it can be, and otherwise as an upload.
func (r *reader) file(path string, purpose role) (cases.File, error) {
	source, err := os.Open(path)
	if err != nil {
		return cases.File{}, err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return cases.File{}, err
	}
	if info.Size() > cases.MaxUploadBytes {
		r.refuse(path, "too_large", "A file is at most 1 GiB.")
		return cases.File{}, nil
	}
	if mark := savedOnWindows(path, purpose, source); mark != "" && !r.verbatim {
		r.refuse(path, windowsCode, "This file %s, which a run's tools misread. Save it as plain UTF-8 with LF line endings or, if that is meant, put `verbatim: true` in case.yaml.", mark)
	}
	executable := info.Mode()&0o100 != 0
	if !executable && info.Size() <= int64(min(maxTextFile, maxTextTotal-r.textBytes)) {
		if content, err := io.ReadAll(source); err != nil || isText(string(content)) {
			r.textBytes += len(content)
			return cases.File{Text: string(content)}, err
		}
	}
	hash := sha256.New()
	size, err := io.Copy(hash, io.NewSectionReader(source, 0, info.Size()))
	digest := hex.EncodeToString(hash.Sum(nil))
	r.Uploads[digest] = Upload{path, cases.UploadInput{SHA256: digest, Size: size}}
	return cases.File{Upload: &cases.UploadedFile{SHA256: digest, Executable: executable}}, err
}

func isText(content string) bool {
	return utf8.ValidString(content) && !strings.ContainsFunc(content, isControl)
}

func isControl(r rune) bool { return r < ' ' && r != '\n' && r != '\r' && r != '\t' }
