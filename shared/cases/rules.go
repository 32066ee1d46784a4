package cases

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/written"
)

// The limits of a case.
const (
	MaxFiles        = 5000
	MaxVariants     = 100
	MaxChecks       = 200
	MaxVersions     = 2000
	MaxSeconds      = 24 * 60 * 60
	MaxCommandBytes = 100 << 10 // Linux takes no argument over 128 KiB.
	maxNameLength   = 100
	maxPathLength   = 1000
	maxPathDepth    = 32
	defaultRuntime  = 3600
	defaultTimeout  = 600
)

func isVersion(text string) bool {
	return written.IsSlug(strings.ToLower(strings.ReplaceAll(text, "+", "-"))) && len(text) == utf8.RuneCountInString(text)
}

// review fills in a case's defaults and collects its defects.
type review struct {
	defects defect.List
	files   int
	// uploads maps each digest to a place that uses it.
	uploads map[string]defect.Path
}

func (r *review) refuse(at defect.Path, code, found, message string) {
	r.defects.AddFirst(defect.Defect{Locus: at, Code: code, Found: found, Message: message})
}

func (r *review) testCase(slug, version string, in *CaseInput) {
	if !written.IsSlug(slug) {
		r.refuse("slug", "pattern", slug, written.SlugRule)
	}
	if !isVersion(version) {
		r.refuse("version", "pattern", version, "A version is 1 to 100 letters, digits and the signs . _ + -, such as v1.0.0.")
	}
	in.Name = r.name("name", in.Name)
	r.notBlank("prompt", in.Prompt)
	r.command("init", in.Init)
	in.MaxRuntimeSeconds = r.seconds("maxRuntimeSeconds", in.MaxRuntimeSeconds, defaultRuntime)
	base := r.lay(r.lay(nil, "files", in.Files, false), "specs", in.Specs, false)
	if len(in.Variants) > MaxVariants || len(in.Checks) > MaxChecks {
		r.refuse("", "too_many", "", "A case has at most 100 variants and 200 checks.")
		return
	}
	for i, variant := range in.Variants {
		at := defect.Path("variants").Index(i)
		if !written.IsSlug(variant.Slug) {
			r.refuse(at.Field("slug"), "pattern", variant.Slug, written.SlugRule)
		} else if slices.ContainsFunc(in.Variants[:i], func(v Variant) bool { return v.Slug == variant.Slug }) {
			r.refuse(at.Field("slug"), "repeated", variant.Slug, "Another variant has this slug.")
		}
		r.lay(base, at.Field("specs"), variant.Specs, true)
	}
	for i := range in.Checks {
		r.check(defect.Path("checks").Index(i), &in.Checks[i], in.Checks[:i])
		r.lay(base, defect.Path("checks").Index(i).Field("files"), in.Checks[i].Files, true)
	}
	r.files = 0 // The solution has its own MaxFiles.
	r.lay(base, "solution", in.Solution, true)
	r.validateEditable(in.Editable)
	r.validateResources(in.Resources)
}

func (r *review) check(at defect.Path, check *Check, earlier []Check) {
	check.Name = r.name(at.Field("name"), check.Name)
	if slices.ContainsFunc(earlier, func(c Check) bool { return c.Name == check.Name }) {
		r.refuse(at.Field("name"), "repeated", check.Name, "Another check has this name.")
	}
	r.notBlank(at.Field("command"), check.Command)
	r.command(at.Field("command"), check.Command)
	if check.Weight = cmp.Or(check.Weight, new(1.0)); *check.Weight <= 0 || *check.Weight > 1e6 {
		r.refuse(at.Field("weight"), "range", "", "A weight is above 0 and at most 1000000.")
	}
	check.TimeoutSecs = r.seconds(at.Field("timeoutSecs"), check.TimeoutSecs, defaultTimeout)
	if check.Report != "" {
		r.validateGlob(at.Field("report"), check.Report)
	}
}

func (r *review) name(at defect.Path, name string) string {
	name = strings.TrimSpace(name)
	r.notBlank(at, name)
	if !written.IsLine(name, maxNameLength) {
		r.refuse(at, "invalid", name, "A name is one line of at most 100 characters.")
	}
	return name
}

func (r *review) notBlank(at defect.Path, text string) {
	if strings.TrimSpace(text) == "" {
		r.refuse(at, "blank", "", "This must not be blank.")
	}
}

// command refuses what would fail in every run, and be counted against the model.
func (r *review) command(at defect.Path, text string) {
	if strings.Contains(text, "\r\n") {
		r.refuse(at, "invalid", "", "This has Windows line endings (CRLF), which a shell misreads. End its lines with LF.")
	} else if len(text) > MaxCommandBytes || strings.Contains(text, "\x00") {
		r.refuse(at, "invalid", "", "A command is at most 100 KiB, and holds no NUL. Put a longer one in a file.")
	}
}

func (r *review) seconds(at defect.Path, seconds *int, whenAbsent int) *int {
	if seconds = cmp.Or(seconds, &whenAbsent); *seconds < 1 || *seconds > MaxSeconds {
		r.refuse(at, "range", "", "This must be from 1 to 86400 seconds.")
	}
	return seconds
}

// workspace is files laid over those of another workspace.
type workspace struct {
	// entries maps each lowercased path to its spelling, with a slash after a
	// folder's. Case is folded because a runner's disk may not tell cases apart.
	entries map[string]string
	under   *workspace
}

func (w *workspace) find(key string) (spelling string) {
	for ; w != nil && spelling == ""; w = w.under {
		spelling = w.entries[key]
	}
	return spelling
}

// lay checks files against those already in the workspace, and returns the
// workspace with them. With replace, a file may take the place of an earlier one.
func (r *review) lay(under *workspace, at defect.Path, files Files, replace bool) *workspace {
	if r.files += len(files); r.files > MaxFiles {
		r.refuse(at, "too_many", "", "A case has at most 5000 files. Upload an archive, and unpack it in init.")
		return under
	}
	laid := &workspace{map[string]string{}, under}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		place := at.Field(defect.Excerpt(name))
		if upload := files[name].Upload; upload != nil {
			r.uploads[upload.SHA256] = place
		}
		if !isWorkspacePath(name) {
			r.refuse(place, "path", "", "A path is relative, uses forward slashes, is at most 32 levels deep, and has no `..`, `.` or `.git` part.")
		} else if other := laid.add(name); other != "" && (other != name || !replace) {
			r.refuse(place, "repeated", "", "The workspace already has `"+defect.Excerpt(other)+"`.")
		}
	}
	return laid
}

// add enters a file and its folders, and returns the entry that one of them collides with, or "".
func (w *workspace) add(name string) string {
	for key, entry := strings.ToLower(name), name; entry != ""; {
		if other := w.find(key); other != "" {
			if entry == name || other != entry {
				return other
			}
			break
		}
		w.entries[key] = entry
		key = key[:max(0, strings.LastIndexByte(key, '/'))]
		entry, _ = path.Split(strings.TrimSuffix(entry, "/"))
	}
	return ""
}

func isWorkspacePath(name string) bool {
	return fs.ValidPath(name) && name != "." && len(name) <= maxPathLength && strings.Count(name, "/") < maxPathDepth &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) &&
		!slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}
