package runs

import (
	"context"
	"fmt"
	"slices"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/written"
)

// RequireCaseUnused fails with a Conflict that names the launches of the case version that have unfinished jobs. It needs ListAccess.
func (q Queue) RequireCaseUnused(ctx context.Context, slug, version string) error {
	var using []string
	seen := map[string]bool{}
	for _, partition := range []string{waiting, leased} { // In the order that a job moves.
		for item, err := range platform.Items(ctx, q.ports.Table, QueueTable.Partition(partition)) {
			if err != nil {
				return fmt.Errorf("reading the queue: %w", err)
			}
			entry, err := platform.Decode[span](item)
			if err != nil {
				return err
			}
			id := entry.Value.Next.Launch
			if seen[id] {
				continue
			}
			seen[id] = true
			launch, err := q.launch(ctx, id)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(launch.Cases, func(c PinnedCase) bool { return c.Slug == slug && c.Version == version }) {
				using = append(using, fmt.Sprintf("%s (%s)", id, launch.Account))
			}
		}
	}
	if len(using) == 0 {
		return nil
	}
	return defect.Errorf(defect.Conflict, "`%s@%s` is in launches that have unfinished jobs: %s. Wait for them, or cancel them and pause any plan that launched them.",
		slug, version, written.SomeOf(using, 10))
}
