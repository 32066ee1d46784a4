package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/task"
	"git.example/cabinet.git/shared/written"
)

// BeginImport stops all other writes, and reads of what is imported, until EndImport. It may be repeated for the same
// export. It fails with Conflict, and changes nothing, unless the installation is empty.
func (n Installation) BeginImport(ctx context.Context, m Manifest, demo bool) error {
	switch unknown := slices.IndexFunc(m.Tables, func(t platform.TableName) bool { return !slices.Contains(n.Tables, t) }); {
	case !platform.IsID(m.ID) || m.Format < 1:
		return defect.Errorf(defect.BadRequest, "This is not the manifest of an export.")
	case m.Format > platform.Format:
		return defect.Errorf(defect.Conflict, "The export has format %d, and this release reads up to %d. Upgrade Cabinet first.", m.Format, platform.Format)
	case unknown >= 0:
		return defect.Errorf(defect.Conflict, "The export has a table `%s`, which this release lacks. Upgrade Cabinet first.", defect.Excerpt(string(m.Tables[unknown])))
	case m.Demo && !demo:
		return defect.Errorf(defect.Conflict, "This is a demo's export, and invented figures never mix with real ones. Import it into `%s`.", emptyDemo)
	case demo && !m.Demo:
		return defect.Errorf(defect.Conflict, "This Cabinet is a demo, and real figures never mix with invented ones. Import into a new data folder or deployment.")
	}
	if err := n.change(ctx, m.ID, func(s *state) { s.Resumed = true }, importing); defect.CodeOf(err) != defect.NotFound {
		return err
	}
	if ended, err := n.imported(ctx, m.ID); err != nil || ended {
		return cmp.Or(err, defect.Errorf(defect.Conflict, "This export has been imported here already, to its end."))
	}
	// The first look spares an installation that is in use the pause; the second sees any write that came between.
	if err := n.requireEmpty(ctx, demo); err != nil {
		return err
	}
	if err := n.begin(ctx, state{ID: m.ID, Phase: importing}); err != nil {
		return err
	}
	err := n.requireEmpty(ctx, demo)
	if err != nil {
		return cmp.Or(n.Ports.Table.Commit(context.WithoutCancel(ctx), platform.Delete(stateKey)), err)
	}
	return nil
}

const emptyDemo = "cabinet serve --demo --empty --data NEW_FOLDER"

func (n Installation) imported(ctx context.Context, id string) (bool, error) {
	row, err := platform.Load[string](ctx, n.Ports.Table, importedKey)
	return row.Value == id, err
}

func (n Installation) requireEmpty(ctx context.Context, demo bool) error {
	instead := "a new data folder or deployment"
	if demo {
		instead = "`" + emptyDemo + "`"
	}
	for _, table := range n.Tables {
		if inUseFromTheStart(table) {
			continue
		}
		for after := &(platform.Key{Table: table}); after != nil; {
			items, next, err := n.Ports.Scanner.ScanTable(ctx, *after)
			if err != nil {
				return err
			} else if len(items) > 0 {
				return defect.Errorf(defect.Conflict, "This Cabinet holds data (in `%s`), so nothing was imported. Import into %s.", table, instead)
			}
			after = next
		}
	}
	return nil
}

// PutRows stores rows as they are, and deletes those without a Rev. No key may be there twice.
func (n Installation) PutRows(ctx context.Context, id string, rows []StoredRow) error {
	if _, err := n.held(ctx, id, importing); err != nil {
		return err
	}
	var commits [][]platform.Write
	size := 0
	for _, row := range rows {
		if !slices.Contains(n.Tables, row.Table) {
			return defect.Errorf(defect.BadRequest, "There is no table `%s`.", defect.Excerpt(string(row.Table)))
		}
		write := row.Write()
		if size += write.Size(); len(commits) == 0 || len(commits[len(commits)-1]) == platform.MaxCommitWrites || size > platform.MaxCommitBytes {
			commits, size = append(commits, nil), write.Size()
		}
		commits[len(commits)-1] = append(commits[len(commits)-1], write)
	}
	group, writeCtx := errgroup.WithContext(exempt(ctx))
	group.SetLimit(8)
	for _, writes := range commits {
		group.Go(func() error { return n.Ports.Table.Commit(writeCtx, writes...) })
	}
	return cmp.Or(group.Wait(), n.undoIfAborted(context.WithoutCancel(ctx), id, rows))
}

// IncomingObject is an object that an import is about to upload.
type IncomingObject struct {
	Key    string `json:"key"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// SignObjects returns where to put each object, and leaves out those that an earlier try has stored.
func (n Installation) SignObjects(ctx context.Context, id string, incoming []IncomingObject) ([]SignedObject, error) {
	row, err := n.held(ctx, id, importing)
	if err != nil {
		return nil, err
	}
	objects, isNew := make([]SignedObject, len(incoming)), make([]bool, len(incoming))
	group, signCtx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i, object := range incoming {
		group.Go(func() (err error) {
			objects[i], isNew[i], err = n.sign(signCtx, object, row.Value.Resumed)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var created []string
	for i, object := range incoming {
		if isNew[i] {
			created = append(created, object.Key)
		}
	}
	if len(created) > 0 {
		// The row's key follows from its content, so a repeated request records nothing twice.
		entry := Table.Key(createdObjects, id+"/"+platform.Digest(written.JSON(created)))
		err = n.Ports.Table.Commit(ctx, platform.Put(entry, created))
	}
	return slices.DeleteFunc(objects, func(o SignedObject) bool { return o.Key == "" }), err
}

// sign returns the zero value for an object that has arrived. A store takes one only whole, and with its checksum.
// isNew reports that no object has the key.
func (n Installation) sign(ctx context.Context, object IncomingObject, resumed bool) (_ SignedObject, isNew bool, _ error) {
	if !platform.IsDigest(object.SHA256) || object.Size < 0 {
		return SignedObject{}, false, defect.Errorf(defect.BadRequest, "The object `%s` needs a size and a SHA-256.", defect.Excerpt(object.Key))
	}
	size, err := n.Ports.Objects.Size(ctx, platform.DataBucket, object.Key)
	if isNew = errors.Is(err, platform.ErrNoObject); !isNew && (err != nil || resumed && size == object.Size) {
		return SignedObject{}, false, err
	}
	signed, err := n.Ports.Objects.SignPut(ctx, platform.DataBucket, object.Key, platform.Content{Size: object.Size, SHA256: object.SHA256}, signedFor)
	return SignedObject{object.Key, signed}, isNew, err
}

// EndImport lets writes through again. It pauses the queue, since the export's
// unfinished jobs and filling plans would otherwise spend a second time. Repeating it changes nothing.
func (n Installation) EndImport(ctx context.Context, id, account string) error {
	if ended, err := n.imported(ctx, id); err != nil || ended {
		return err
	}
	row, err := n.held(ctx, id, importing)
	if err != nil {
		return err
	}
	ctx = exempt(ctx)
	if _, err := runs.NewQueue(n.Ports).Pause(ctx, account, runs.PauseInput{Note: "an import has ended. Resume it once the exported Cabinet no longer runs these jobs."}); err != nil {
		return err
	}
	if err := task.Snapshot.Start(ctx, n.Ports, row.Remove(), platform.Put(importedKey, id), catalog.Replaced(), ClearTask.Request()); err != nil {
		return err
	}
	platform.Notify(ctx, n.Ports.Signals, ClearTask.Signal())
	return nil
}
