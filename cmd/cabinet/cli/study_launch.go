package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"git.example/cabinet.git/cmd/cabinet/casefolder"
	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/cmd/cabinet/userfile"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/platform"
)

// newCase is a version that the server would accept and does not have yet.
type newCase struct {
	launch.AssumedCase
	source *casefolder.Case
}

// findNewCases has the server check each case's directory without storing it.
func (a *app) findNewCases(ctx context.Context, chosen []studyCase) (added []newCase, problems userfile.Problems, err error) {
	var distinct []studyCase
	byVersion := map[string]*casefolder.Case{}
	for _, c := range chosen {
		label := caseLabel(c.Slug, c.Version, "")
		switch first := byVersion[label]; {
		case c.folder == nil:
		case first == nil:
			byVersion[label], distinct = c.folder, append(distinct, c)
		case !platform.Same(first.Input, c.folder.Input):
			problems = append(problems, c.folder.Locate(defect.List{{Locus: "version", Code: "repeated", Message: "Another directory of the study has " + label + " with other content."}})...)
		}
	}
	previews, rejections := make([]newCase, len(distinct)), make([]userfile.Problems, len(distinct))
	err = a.inParallel(ctx, "Checking cases", len(distinct), func(ctx context.Context, i int) error {
		c := distinct[i]
		version, result, err := a.putCase(ctx, c.folder, cases.PutOptions{DryRun: true, KeepNewest: true})
		switch located, isLocated := errors.AsType[userfile.Problems](err); {
		case isLocated:
			rejections[i] = located
		case defect.CodeOf(err) == defect.Conflict:
			rejections[i] = c.folder.Locate(defect.List{{Locus: "version", Code: string(defect.Conflict), Message: failureOf(err).Message}})
		case err != nil:
			return fmt.Errorf("checking the case %s: %w", c.Slug, err)
		case result == created:
			previews[i] = newCase{launch.AssumedCase{Slug: c.Slug, Version: c.Version, Outline: version.GetOutline()}, c.folder}
		}
		return nil
	})
	return slices.DeleteFunc(previews, func(c newCase) bool { return c.source == nil }), append(problems, slices.Concat(rejections...)...), err
}

func (a *app) postLaunch(ctx context.Context, request launch.FanOut, key string) (launched, error) {
	a.progress("Pinning the models")
	defer a.progress("")
	reply, err := client.Do[launch.FanOutResult](ctx, a.api, client.Request{Method: http.MethodPost, Path: "/gg/launches", Body: request, IdempotencyKey: key})
	return launched{FanOutResult: reply.Value, Request: request, IdempotencyKey: key}, err
}

// planStudy makes a dry run of the launch as it will be once its new cases and models are stored.
func (a *app) planStudy(ctx context.Context, s *study) (launched, error) {
	request := s.request
	request.DryRun = true
	request.Assume = &launch.Assumptions{ImportModels: true, Cases: each(s.newCases, func(c newCase) launch.AssumedCase { return c.AssumedCase })}
	result, err := a.postLaunch(ctx, request, "")
	if err != nil {
		f := failureOf(err)
		f.Message += " Nothing was saved."
		return result, a.explainLaunch(ctx, f, s.members, "")
	}
	return result, nil
}

// launchStudy stores the study's new cases and models, but only after a dry run has accepted the launch that needs them.
func (a *app) launchStudy(ctx context.Context, s *study, key string) (launched, error) {
	if len(s.newCases) == 0 {
		result, err := a.postLaunch(ctx, s.request, key)
		if err == nil {
			return result, nil
		}
		if f := failureOf(err); !slices.ContainsFunc(f.Defects, func(d defect.Defect) bool { return d.Code == "not_curated" }) {
			return result, a.explainLaunch(ctx, f, s.members, "")
		}
	}
	plan, err := a.planStudy(ctx, s)
	if err != nil {
		return plan, err
	}
	for _, id := range plan.ModelsToImport {
		if _, err := client.Post[catalog.Imported](ctx, a.api, "/models/import", catalog.ImportInput{ID: id}); err != nil {
			return plan, fmt.Errorf("adding %s to the catalog: %w", id, err)
		}
		a.log.linef("Added %s to the catalog.", id)
	}
	for _, c := range s.newCases {
		if err := a.storeStudyCase(ctx, c); err != nil {
			return plan, err
		}
	}
	result, err := a.postLaunch(ctx, s.request, key)
	if err != nil {
		return result, a.explainLaunch(ctx, failureOf(err), s.members, "")
	}
	return result, nil
}

// storeStudyCase adds a version without changing the one that others get when they name only the slug.
func (a *app) storeStudyCase(ctx context.Context, c newCase) error {
	if err := a.uploadCaseFiles(ctx, c.source); err != nil {
		return err
	}
	if _, _, err := a.putCase(ctx, c.source, cases.PutOptions{KeepNewest: true}); err != nil {
		return err
	}
	a.log.linef("The %s %s@%s was created.", caseNoun, c.Slug, c.Version)
	latest, err := a.chooseCase(ctx, c.Slug)
	if err == nil && latest.Version != c.Version {
		a.log.linef("`%s` alone still names %s, until `cabinet cases push` saves this version.", c.Slug, latest.Version)
	}
	return err
}
