package launch

import (
	"context"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/configs"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
)

// Access is what a Launcher needs.
var Access = runs.EnqueueAccess.And(configs.ReadAccess, cases.ReadAccess, catalog.FindAccess, catalog.ObserveAccess, catalog.RunsAccess)

// Launcher launches for one account. It is cheap to make, one per call.
type Launcher struct {
	// ExternalHarness says that the deployment names an external harness, which may run any language.
	ExternalHarness bool

	account string
	catalog *catalog.Catalog
	configs configs.Store
	cases   cases.Store
	queue   runs.Queue
	archive runs.Archive
	// offered holds what the catalog has said so far, so that a series of top-ups asks once.
	offered map[string]catalog.Offer
}

// New returns the account's launcher.
func New(ports platform.Ports, models *catalog.Catalog, account string) Launcher {
	return Launcher{
		account: account, catalog: models, configs: configs.NewStore(ports, account),
		cases: cases.NewStore(ports), queue: runs.NewQueue(ports), archive: runs.NewArchive(ports),
		offered: map[string]catalog.Offer{},
	}
}

// Run enqueues one run. parse is what reading in found, and key is the caller's
// Idempotency-Key, or "".
func (l Launcher) Run(ctx context.Context, in RunRequest, parse defect.List, key string) (RunReceipt, error) {
	result, err := l.launch(ctx, in, parse, key, func(p *plan) error { return p.single(ctx, in, parse) })
	if err != nil {
		return RunReceipt{}, err
	}
	return RunReceipt{JobID: result.JobIDs[0], StatusURL: "/jobs/" + result.JobIDs[0], Warnings: result.Warnings}, nil
}

// FanOut enqueues every member on every case, or for a dry run says what it would.
func (l Launcher) FanOut(ctx context.Context, in FanOut, parse defect.List, key string) (FanOutResult, error) {
	if !in.DryRun {
		return l.launch(ctx, in, parse, key, func(p *plan) error { return p.fanOut(ctx, in, parse) })
	}
	p, err := l.plan(ctx, func(p *plan) error { return p.fanOut(ctx, in, parse) })
	if err != nil {
		return FanOutResult{}, err
	}
	dry := &DryRun{Cases: p.record.Cases, Models: p.models, ModelsToImport: p.modelsToImport}
	for i, pin := range p.pins {
		dry.Members = append(dry.Members, PlannedMember{p.record.Members[i], pin})
	}
	dry.CostEstimate, err = l.archive.Estimate(ctx, p.record)
	return FanOutResult{Jobs: p.record.Size(), Warnings: p.warnings, WorstCase: worstCase(p.record), DryRun: dry}, err
}

func (l Launcher) launch(ctx context.Context, request any, parse defect.List, key string, draft func(*plan) error) (FanOutResult, error) {
	asked, err := json.Marshal(request, json.Deterministic(true))
	if err != nil {
		return FanOutResult{}, err
	}
	receipt := runs.Receipt{Account: l.account, Key: key, Request: platform.Digest(asked)}
	// A repeat is answered before anything is checked: the first request passed,
	// even if the configuration has since changed or OpenRouter is down.
	if len(parse) == 0 {
		if earlier, found, err := l.queue.Replay(ctx, receipt); found || err != nil {
			return receiptOf(earlier, nil), err
		}
	}
	p, err := l.plan(ctx, draft)
	if err != nil {
		return FanOutResult{}, err
	}
	l.catalog.Remember(ctx, p.offers)
	record, err := l.queue.Enqueue(ctx, p.record, p.pins, receipt)
	return receiptOf(record, p.warnings), err
}

func receiptOf(record runs.LaunchRecord, warnings defect.List) FanOutResult {
	return FanOutResult{LaunchID: record.ID, JobIDs: record.JobIDs(), Jobs: record.Size(), Warnings: warnings, WorstCase: worstCase(record)}
}

// plan drafts the launch, pins its models and refuses it if anything is wrong.
func (l Launcher) plan(ctx context.Context, draft func(*plan) error) (*plan, error) {
	p := &plan{Launcher: l, code: defect.BadRequest, record: runs.LaunchRecord{Account: l.account}}
	if err := draft(p); err != nil {
		return nil, err
	}
	// An outage must not hide the defects that are known without OpenRouter.
	if err := p.pinModels(ctx); err != nil && (len(p.defects) == 0 || defect.CodeOf(err) != defect.UpstreamUnavailable) {
		return nil, err
	}
	if err := p.defects.Err(p.code, "The launch"); err != nil {
		return nil, err
	}
	status, err := l.queue.Status(ctx)
	if status.Paused != nil {
		p.warnings.Addf("", "queue_paused", "%s", status.Paused.Message)
	}
	return p, err
}
