package functions_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/platform"
)

// uploadFile stores content, and returns the value that names it in a file map.
func (l lab) uploadFile(content string) object {
	l.t.Helper()
	digest := platform.Digest([]byte(content))
	if ticket := read[cases.UploadTicket](l.owner.Do("POST /uploads", cases.UploadInput{SHA256: digest, Size: int64(len(content))})); !ticket.Stored {
		l.owner.With("").Do("PUT "+ticket.Put.URL, content).Want(http.StatusOK)
	}
	return object{"sha256": digest}
}

func (l lab) hasUpload(content string) bool {
	return l.owner.Do("GET /uploads/"+platform.Digest([]byte(content)), nil).Status == http.StatusOK
}

func assertMessageContains(t *testing.T, actual defect.Error, expected string) {
	t.Helper()
	if text := fmt.Sprint(actual.Message, actual.Defects); !strings.Contains(text, expected) {
		t.Errorf("error = %q, expected it to contain %q", text, expected)
	}
}

func TestDeleteCase_KeepsOnlyFilesThatOtherVersionsUse(t *testing.T) {
	l := newLab(t)
	everywhere := func(prefix string) object {
		file := func(kind string) object { return object{kind: l.uploadFile(prefix + kind)} }
		return object{
			"name": "Case", "prompt": strings.Repeat("Too large for a row. ", 2000), "files": file("files"), "specs": file("specs"), "solution": file("solution"),
			"variants": []object{{"slug": "v", "specs": file("variant")}}, "checks": []object{{"name": "c", "command": "true", "files": file("check")}},
		}
	}
	for _, path := range []string{"a/versions/1", "a/versions/2", "b/versions/1"} {
		l.owner.Do("PUT /test-cases/"+path, everywhere("")).Want(http.StatusCreated)
	}
	l.owner.Do("PUT /test-cases/a/versions/1", everywhere("other ")).Refused(http.StatusConflict)
	for _, step := range []struct {
		path                 string
		uploadsSurvive       bool
		expectedContentCount int
	}{{"a/versions/1", true, 2}, {"a/versions/2", true, 1}, {"b/versions/1", false, 0}} {
		l.owner.Do("DELETE /test-cases/"+step.path, nil).Want(http.StatusNoContent)
		l.Settle(t)
		for _, kind := range []string{"files", "specs", "solution", "variant", "check"} {
			equal(t, "upload in "+kind+" after deleting "+step.path, l.hasUpload(kind), step.uploadsSurvive)
		}
		contents, err := l.Env.Ports.Objects.List(t.Context(), platform.DataBucket, "cases/")
		must(t, err)
		equal(t, "stashed contents after deleting "+step.path, len(contents), step.expectedContentCount)
	}
	equal(t, "the list", string(l.owner.Do("GET /test-cases", nil).Body), `{"testCases":[]}`)
}

func TestDeleteCase_ReservesVersionForItsContent(t *testing.T) {
	l := newLab(t)
	const path = "/test-cases/first/versions/v2"
	l.addCase("first")
	content := object{"name": "Second", "prompt": "Do it.", "files": object{".env": "KEY=secret"}}
	l.owner.Do("PUT "+path, content).Want(http.StatusCreated)
	l.other.Do("DELETE "+path, nil).Refused(http.StatusForbidden)
	l.As(t, "root", auth.Admin).Do("DELETE "+path, nil).Want(http.StatusNoContent)
	l.owner.Do("DELETE "+path, nil).Refused(http.StatusNotFound)
	assertMessageContains(t, l.owner.Do("GET "+path, nil).Refused(http.StatusNotFound), "deleted by root on 2030-03-04")
	equal(t, "the summary", read[cases.CaseSummary](l.owner.Do("GET /test-cases/first/versions", nil)),
		cases.CaseSummary{Slug: "first", Name: "first", Versions: []string{"v1"}, Variants: []string{"base", "terse"}})
	items, _, err := l.Env.Ports.Scanner.ScanTable(t.Context(), platform.Key{Table: cases.Table})
	must(t, err)
	if stored := fmt.Sprintf("%s", items); strings.Contains(stored, "secret") || !strings.Contains(stored, "deletedBy") {
		t.Errorf("rows = %s, expected a tombstone without the file's text", stored)
	}

	l.owner.Do("PUT "+path, object{"name": "Second", "prompt": "Do it."}).Refused(http.StatusConflict)
	l.owner.Do("PUT "+path, content).Want(http.StatusCreated)
	equal(t, "the restored version", read[cases.CaseVersion](l.owner.Do("GET "+path, nil)).Name, "Second")
}

func TestDeleteCase_WaitsForUnfinishedJobs(t *testing.T) {
	l := newLab(t)
	request := l.ready(2)
	launched := l.launch(request)
	l.addCase("unused")
	l.owner.Do("DELETE /test-cases/unused/versions/v1", nil).Want(http.StatusNoContent)
	assertMessageContains(t, l.owner.Do("DELETE /test-cases/first/versions/v1", nil).Refused(http.StatusConflict), launched.LaunchID)
	for range 2 {
		l.runner.Do("POST /jobs/next", nil).Want(http.StatusOK)
	}
	l.owner.Do("DELETE /test-cases/first/versions/v1", nil).Refused(http.StatusConflict)

	l.owner.Do("POST /gg/launches/"+launched.LaunchID+"/cancel", nil).Want(http.StatusOK)
	l.owner.Do("DELETE /test-cases/first/versions/v1", nil).Want(http.StatusNoContent)
	assertMessageContains(t, l.owner.Do("POST /gg/launches", request).Refused(http.StatusNotFound, "cases[0].slug unknown"), "was deleted")
}

func TestDeleteCase_KeepsRunsAndExplainsPlans(t *testing.T) {
	l := newStudyLab(t)
	plan := l.plan(1, nil)
	launched := l.launch(launch.FanOut{Cases: casesNamed("first"), Members: []launch.MemberChoice{l.one}, Runs: 1})
	l.finish(l.started(), "completed", nil)
	l.settle()
	l.owner.Do("DELETE /test-cases/first/versions/v1", nil).Want(http.StatusNoContent)
	for _, path := range []string{"/runs/" + launched.JobIDs[0], "/gg/launches/" + launched.LaunchID + "/report", plan, plan + "/report"} {
		l.owner.Do("GET "+path, nil).Want(http.StatusOK)
	}

	l.owner.Do("POST "+plan+"/fill", nil)
	l.settle()
	if coverage := string(l.owner.Do("GET "+plan+"/coverage", nil).Body); !strings.Contains(coverage, "`first@v1` was deleted by owner") {
		t.Errorf("coverage = %s, expected it to name the deleted case", coverage)
	}
	l.edit(plan, object{"cases": casesNamed("second")})
	l.owner.Do("POST "+plan+"/fill", nil)
	l.settle()
	equal(t, "cells after removing the case", l.cells(plan), "0+1 0+1")
}

// interceptCommit calls action once, before the first commit with a write whose table data contains marker.
func (l lab) interceptCommit(marker string, action func()) {
	var done atomic.Bool
	l.Faults.BeforeCommit(func(writes []platform.Write) error {
		for _, write := range writes {
			if write.Key.Table == cases.Table && strings.Contains(string(write.Data), marker) && !done.Swap(true) {
				action()
			}
		}
		return nil
	})
}

func TestDeleteCase_ConcurrentPutNeverLosesItsUpload(t *testing.T) {
	setUp := func(t *testing.T) (lab, object) {
		l := newLab(t)
		content := object{"name": "Case", "prompt": "Do it.", "files": object{"a": l.uploadFile("shared")}}
		l.owner.Do("PUT /test-cases/old/versions/1", content).Want(http.StatusCreated)
		return l, content
	}
	t.Run("put between the scan and the deletion", func(t *testing.T) {
		l, content := setUp(t)
		var status atomic.Int32
		l.interceptCommit(`"isDeleting":true`, func() { status.Store(int32(l.owner.Do("PUT /test-cases/new/versions/1", content).Status)) })
		l.owner.Do("DELETE /test-cases/old/versions/1", nil).Want(http.StatusNoContent)
		l.Settle(t)
		equal(t, "status of the put, upload stored", []any{status.Load(), l.hasUpload("shared")}, []any{int32(http.StatusCreated), true})
	})
	t.Run("deletion between the put's check and its commit", func(t *testing.T) {
		l, content := setUp(t)
		l.interceptCommit(`"slug":"new"`, func() {
			l.owner.Do("DELETE /test-cases/old/versions/1", nil)
			l.Settle(t)
		})
		l.owner.Do("PUT /test-cases/new/versions/1", content).Refused(http.StatusBadRequest, "files.a not_uploaded")
	})
	t.Run("unordered", func(t *testing.T) {
		l, content := setUp(t)
		l.owner.Do("DELETE /test-cases/old/versions/1", nil)
		for i := range 10 {
			l.Settle(t)
			l.uploadFile("shared")
			l.owner.Do("PUT /test-cases/old/versions/1", content).Want(http.StatusCreated)
			var deletion sync.WaitGroup
			deletion.Go(func() { l.owner.Do("DELETE /test-cases/old/versions/1", nil) })
			path := fmt.Sprint("/test-cases/new/versions/", i)
			isCreated := l.owner.Do("PUT "+path, content).Status == http.StatusCreated
			deletion.Wait()
			l.Settle(t)
			equal(t, "upload stored", l.hasUpload("shared"), isCreated)
			l.owner.Do("DELETE "+path, nil)
		}
	})
}
