package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/casefolder"
	"git.example/cabinet.git/cmd/cabinet/client"
	caseroutes "git.example/cabinet.git/functions/cases"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/written"
)

const caseNoun = "test case"

func (a *app) cases() *cobra.Command {
	return group("cases", "Keep test cases, which on disk are folders", a.casesCheck(), a.casesPush(), a.casesList(), a.casesShow(), a.casesPull(), a.casesDelete())
}

// parseCase reads SLUG[@VERSION][:VARIANT].
func parseCase(written string) (choice launch.CaseChoice) {
	written, choice.Variant, _ = strings.Cut(strings.TrimSpace(written), ":")
	choice.Slug, choice.Version, _ = strings.Cut(written, "@")
	return choice
}

// chooseCase is parseCase with the newest version as the default.
func (a *app) chooseCase(ctx context.Context, written string) (launch.CaseChoice, error) {
	choice := parseCase(written)
	if strings.Trim(choice.Slug, ".") == "" || strings.Contains(choice.Variant, "@") {
		return choice, fmt.Errorf("`%s` is not SLUG[@VERSION][:VARIANT]", written)
	}
	if choice.Version != "" {
		return choice, nil
	}
	summary, err := client.Get[cases.CaseSummary](ctx, a.api, client.Path("/test-cases/%s/versions", choice.Slug))
	choice.Version = newest(summary)
	return choice, err
}

func newest(summary cases.CaseSummary) string {
	if len(summary.Versions) == 0 {
		return ""
	}
	return summary.Versions[len(summary.Versions)-1]
}

func casePath(slug, version string) string {
	return client.Path("/test-cases/%s/versions/%s", slug, version)
}

func (a *app) allCases(ctx context.Context) (all []cases.CaseSummary, err error) {
	err = client.Pages(ctx, a.api, "/test-cases", func(page caseroutes.CaseList) bool {
		all = append(all, page.TestCases...)
		return true
	})
	return all, err
}

func (a *app) casesList() *cobra.Command {
	return a.online("list", "List the test cases", func(ctx context.Context, _ []string) error {
		all, err := a.allCases(ctx)
		if err != nil {
			return err
		}
		rows := newTable("SLUG", "NEWEST", "VERSIONS", "VARIANTS", "NAME")
		return showList(a, all, "There is no test case. Add one with `cabinet cases push DIR`.", rows, func(c cases.CaseSummary) []any {
			return []any{c.Slug, newest(c), len(c.Versions), commas(c.Variants), c.Name}
		})
	})
}

// onCase is a command on the one version that its argument names.
func (a *app) onCase(name, short string, run func(context.Context, cases.CaseVersion) error) *cobra.Command {
	return completing(a.online(name+" SLUG", short+"; SLUG@VERSION names an older version", func(ctx context.Context, args []string) error {
		choice, err := a.chooseCase(ctx, args[0])
		if err != nil {
			return err
		}
		stored, err := client.Get[cases.CaseVersion](ctx, a.api, casePath(choice.Slug, choice.Version))
		if err != nil {
			return err
		}
		return run(ctx, stored)
	}), a.fromServer(a.caseNames))
}

func (a *app) casesShow() *cobra.Command {
	return a.onCase("show", "Show a test case", func(_ context.Context, c cases.CaseVersion) error {
		return a.show(c, func() {
			var fields table
			fields.field("Name", c.Name)
			fields.field("Case", c.Slug+"@"+c.Version)
			fields.field("Added", moment(c.CreatedAt)+" by "+c.CreatedBy)
			fields.field("Time limit", orNone(c.MaxRuntimeSeconds)+" s")
			fields.field("Network", c.Network)
			fields.field("Init", strings.TrimSpace(c.Init))
			fields.field("Files", fileNames(c.Files))
			fields.field("Specs", fileNames(c.Specs))
			fields.field("Variants", commas(each(c.Variants, func(v cases.Variant) string { return v.Slug })))
			a.out.table(fields)
			a.out.linef("\nPrompt")
			a.out.block("  ", c.Prompt)
			if len(c.Checks) > 0 {
				rows := newTable("CHECK", "WEIGHT", "TIMEOUT", "FILES", "COMMAND")
				for _, check := range c.Checks {
					rows.add(check.Name, orNone(check.Weight), orNone(check.TimeoutSecs)+" s", len(check.Files), strings.TrimSpace(check.Command))
				}
				a.out.linef("")
				a.out.table(rows)
			}
		})
	})
}

func fileNames(files cases.Files) string { return written.SomeOf(slices.Sorted(maps.Keys(files)), 8) }

func (a *app) casesPull() *cobra.Command {
	var dir string
	cmd := a.onCase("pull", "Write a test case to a new folder", func(ctx context.Context, c cases.CaseVersion) error {
		dir = cmp.Or(dir, filepath.Base(c.Slug))
		a.progress("Downloading")
		err := casefolder.Write(dir, c, func(digest string, into io.WriterAt) error { return a.api.Download(ctx, digest, into) })
		if a.progress(""); err != nil {
			return err
		}
		return a.showTransfers([]transfer{{Result: created, Kind: caseNoun, Name: c.Slug + "@" + c.Version, File: dir}}, "")
	})
	folderFlag(cmd, &dir, "dir", "", "the folder `DIR` to create (default the case's slug)")
	return cmd
}

func (a *app) casesDelete() *cobra.Command {
	cmd := a.online("delete SLUG@VERSION", "Delete a version of a test case, with the files that no other version uses", func(ctx context.Context, args []string) error {
		choice := parseCase(args[0])
		if strings.Trim(choice.Slug, ".") == "" || strings.Trim(choice.Version, ".") == "" || choice.Variant != "" {
			return fmt.Errorf("`%s` is not SLUG@VERSION: name the one version to delete", args[0])
		}
		if err := client.Delete(ctx, a.api, casePath(choice.Slug, choice.Version), ""); err != nil {
			return err
		}
		name := choice.Slug + "@" + choice.Version
		return a.show(map[string]string{"deleted": name}, func() {
			a.out.linef("Deleted %s. Its runs stay, and their workspaces and events may hold copies of its files.", name)
		})
	})
	cmd.Long = cmd.Short + ".\nIt needs the account that added the version, or an admin. The version's name cannot be given to other content."
	return completing(cmd, a.fromServer(a.caseNames))
}
