package transfer

import (
	"time"

	"git.example/cabinet.git/shared/platform"
)

// Table holds the transfer that is under way, and its journal.
const Table platform.TableName = "transfer"

const (
	journal = "journal"
	// createdObjects lists, under an import's id, the objects that did not exist before it.
	createdObjects = "created-objects"
)

var (
	stateKey = Table.Key("state", "current")
	// importedKey holds the id of the export whose import ended last.
	importedKey = Table.Key("state", "imported")
)

type phase string

const (
	scanning  phase = "scanning"
	copying   phase = "copying"
	importing phase = "importing"
)

// state is the one transfer that may be under way.
type state struct {
	ID    string `json:"id"`
	Phase phase  `json:"phase"`
	// Until ends an export whose client has gone. An import never lapses, since half of one is of no use.
	Until time.Time `json:"until,omitzero"`
	// HeldUntil makes writes wait.
	HeldUntil time.Time `json:"heldUntil,omitzero"`
	// Cut is the object that holds an export's cut.
	Cut string `json:"cut,omitzero"`
	// IsAborting says that what the import has stored is being deleted.
	IsAborting bool `json:"isAborting,omitzero"`
	// Resumed says that an earlier try of this import may have stored objects.
	Resumed bool `json:"resumed,omitzero"`
}

// at is the zero state once an export has lapsed.
func (s state) at(now time.Time) state {
	if s.Phase != importing && !now.Before(s.Until) {
		return state{}
	}
	return s
}
