package backup_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/backup"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/transfer"
)

func (h home) listObjects() []string {
	keys, _, err := h.Env.Ports.Scanner.ScanObjects(h.t.Context(), "", 100)
	must(h.t, err)
	return keys
}

func TestAbortImport_RemovesWhatTheImportAdded(t *testing.T) {
	source, other, target := start(t), start(t), start(t)
	source.addCase("kept").Want(http.StatusCreated)
	source.admin.Do("POST /models/import", map[string]any{"id": "demo/atlas-large"}).Want(http.StatusOK)
	// The target's bucket already has one of the export's objects, as when it also serves other tables.
	for _, h := range []home{source, target} {
		must(t, h.Env.Ports.Objects.Put(t.Context(), platform.DataBucket, "uploads/earlier", []byte("x")))
	}
	target.admin.Do("POST /imports/abort", nil).Refused(http.StatusNotFound)
	interrupted := target.through(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/end") {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		server.ServeHTTP(w, r)
	})
	if err := interrupted.load(t.Context(), source.export(quiet), quiet); err == nil {
		t.Fatal("the import ended, expected it to be interrupted")
	}
	target.admin.Do("GET /test-cases", nil).Refused(http.StatusServiceUnavailable)

	totals, err := backup.AbortImport(t.Context(), target.api, quiet)
	must(t, err)
	if actual := target.listObjects(); totals.Objects != 1 || !slices.Equal(actual, []string{"uploads/earlier"}) {
		t.Errorf("objects = %q after deleting %d, expected only the one that was there before", actual, totals.Objects)
	}
	if models := servertest.Read[catalog.ModelList](target.admin.Do("GET /models", nil)).Models; len(models) > 0 {
		t.Errorf("models = %v, expected none", models)
	}
	other.addCase("other").Want(http.StatusCreated)
	must(t, target.load(t.Context(), other.export(quiet), quiet))
	target.admin.Do("GET /test-cases/kept/versions", nil).Refused(http.StatusNotFound)
	target.admin.Do("POST /imports/abort", nil).Refused(http.StatusNotFound)
	target.admin.Do("GET /test-cases/other/versions/v1", nil).Want(http.StatusOK)
}

// beginImport returns the manifest of a new import, and a function that sends it rowCount rows.
func (h home) beginImport() (transfer.Manifest, func(rowCount int) servertest.Reply) {
	now := h.Clock.Now()
	manifest := transfer.Manifest{ID: platform.NewID(now), Format: platform.Format, StartedAt: now}
	h.admin.Do("POST /imports", manifest).Want(http.StatusNoContent)
	return manifest, func(rowCount int) servertest.Reply {
		rows := make([]transfer.StoredRow, rowCount)
		for i := range rows {
			rows[i] = transfer.StoredRow{Table: cases.Table, Partition: "imported", Sort: fmt.Sprint(i), Rev: "1", Data: "{}"}
		}
		return h.admin.Do("POST /imports/"+manifest.ID+"/rows", map[string]any{"rows": rows})
	}
}

func TestAbortImport_CannotBeResumedHalfway(t *testing.T) {
	target := start(t)
	manifest, sendRows := target.beginImport()
	sendRows(2500).Want(http.StatusNoContent)
	if first := servertest.Read[transfer.AbortProgress](target.admin.Do("POST /imports/abort", nil)); first.Done {
		t.Fatalf("first step = %+v, expected more steps", first)
	}
	target.admin.Do("POST /imports", manifest).Refused(http.StatusConflict)
	target.admin.Do("POST /imports/"+manifest.ID+"/end", nil).Refused(http.StatusConflict)
	target.addCase("early").Refused(http.StatusServiceUnavailable)
	_, err := backup.AbortImport(t.Context(), target.api, quiet)
	must(t, err)
	target.beginImport()
}

func TestAbortImport_RemovesRowsThatWereInFlight(t *testing.T) {
	target := start(t)
	_, sendRows := target.beginImport()
	var aborted atomic.Bool
	target.Faults.BeforeCommit(func(writes []platform.Write) (err error) {
		if writes[0].Key.Partition == "imported" && !aborted.Swap(true) {
			_, err = backup.AbortImport(t.Context(), target.api, quiet)
		}
		return err
	})
	sendRows(3).Refused(http.StatusNotFound)
	target.beginImport() // Only an empty Cabinet accepts this.
}
