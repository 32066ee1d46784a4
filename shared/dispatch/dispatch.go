package dispatch

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"

	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
)

// TokenVariable is the environment variable in which a container gets its ticket.
const TokenVariable = "CABINET_TOKEN"

// StartFailed is the `msg` of the log line that tells of containers that did not start.
const StartFailed = "a runner did not start"

// Access is what Dispatch needs.
var Access = runs.ListAccess.And(platform.Writes(runs.QueueTable), platform.StartsContainers())

// Dispatch starts the containers that the queue has work for, while at most
// limit exist. Any number of calls may overlap.
func Dispatch(ctx context.Context, ports platform.Ports, limit int) error {
	tickets, err := reserve(ctx, ports, limit)
	if err != nil {
		return err
	}
	for i, ticket := range tickets {
		if err := ports.Containers.Start(ctx, digest(ticket), map[string]string{TokenVariable: ticket}); err != nil {
			return withdraw(ctx, ports, tickets[i:], err)
		}
	}
	return nil
}

// withdraw frees the slots of containers that were not started. If one starts
// after all, its ticket is refused, so the cap holds. A want of room opens no
// breaker while other containers exist: the room comes back as they end.
func withdraw(ctx context.Context, ports platform.Ports, tickets []string, cause error) error {
	level := slog.LevelError
	err := change(ctx, ports.Table, func(f *fleet) error {
		for _, ticket := range tickets {
			f.free(digest(ticket))
		}
		if level = slog.LevelWarn; !errors.Is(cause, platform.ErrNoRoom) || len(f.Slots) == 0 {
			level = slog.LevelError
			f.trip(ports.Now())
		}
		return nil
	})
	slog.Log(ctx, level, StartFailed, "error", cause)
	return err
}

// reserve takes a slot for each container to start, and returns their tickets.
// The queue is read before the slots, so a claim in between costs an idle
// container and never leaves a job waiting.
func reserve(ctx context.Context, ports platform.Ports, limit int) (tickets []string, err error) {
	queue := runs.NewQueue(ports)
	claimable, err := queue.Claimable(ctx, limit)
	if err != nil {
		return nil, err
	}
	var lost int
	err = change(ctx, ports.Table, func(f *fleet) error {
		digests := make([]string, len(f.Slots))
		for i, s := range f.Slots {
			digests[i] = s.Digest
		}
		claims, err := queue.ClaimStates(ctx, digests)
		if err != nil {
			return err
		}
		now := ports.Now()
		lost = f.review(claims, now)
		tickets = make([]string, f.wanted(claimable, limit, now))
		for i := range tickets {
			tickets[i] = auth.TicketPrefix + rand.Text()
			f.Slots = append(f.Slots, slot{Digest: digest(tickets[i]), StartBy: now.Add(StartTime)})
		}
		return nil
	})
	if err == nil && lost > 0 {
		slog.ErrorContext(ctx, StartFailed, "error", fmt.Sprintf("%d claimed no job within %s: see why their tasks stopped", lost, StartTime))
	}
	return tickets, err
}

func digest(ticket string) string { return platform.Digest([]byte(ticket)) }

// Redeem makes the one claim that a ticket is good for. Repeating it returns the
// same job. If there is no job the ticket is spent, and the result is nil.
func Redeem(ctx context.Context, ports platform.Ports, ticket string) (*runs.Claim, error) {
	row, err := load(ctx, ports.Table)
	if err != nil {
		return nil, err
	}
	if i := row.Value.find(digest(ticket)); i < 0 || !ports.Now().Before(row.Value.Slots[i].StartBy) {
		return nil, defect.Errorf(defect.Unauthorized, "The ticket is unknown, spent or expired.")
	}
	// A task is started for any claimable job, so it must take any kind.
	claim, err := runs.NewQueue(ports).Claim(ctx, runs.ClaimInput{ClaimID: ticket, Kinds: []runs.JobKind{runs.RunJob, runs.RescoreJob}})
	if claim != nil || err != nil {
		return claim, err
	}
	return nil, change(ctx, ports.Table, func(f *fleet) error {
		f.free(digest(ticket))
		f.reset()
		return nil
	})
}
