package cli

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/cmd/cabinet/userfile"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/capset/portable"
	"git.example/cabinet.git/shared/configs"
	"git.example/cabinet.git/shared/launch"
)

// readStudyConfigs checks configuration files and stores nothing. A file that equals the stored configuration of its
// name is returned as that one's id, so that its runs fill that one's cells. Any other is returned as an inline configuration.
func (a *app) readStudyConfigs(ctx context.Context, paths []string) (storedIDs []string, inline []*configs.Config, problems userfile.Problems, err error) {
	drafts, problems := a.configShelf().drafts(paths)
	agentFiles, unread := a.companions(drafts)
	all := slices.Concat(agentFiles, drafts)
	if err := a.inParallel(ctx, "Checking files", len(all), func(ctx context.Context, i int) error { return all[i].submit(ctx, "") }); err != nil {
		return nil, nil, nil, err
	}
	if err := a.applyAgentFiles(ctx, drafts, agentFiles); err != nil {
		return nil, nil, nil, err
	}
	problems = slices.Concat(problems, unread, nameClashes(drafts))
	for _, d := range all {
		problems = append(problems, d.locate(d.Defects)...)
	}
	if len(problems) > 0 {
		return nil, nil, problems, nil
	}
	for _, d := range drafts {
		if d.equalsStored() {
			storedIDs = append(storedIDs, d.Replaces.ID)
			continue
		}
		config := &configs.Config{ID: launch.InlinePrefix + d.title()}
		if err := json.Unmarshal(d.Resolved, &config.ConfigInput); err != nil {
			return nil, nil, nil, err
		}
		config.Name, config.LaunchInputs = d.title(), capset.LaunchInputs(config.CapabilitySet)
		if inline = append(inline, config); d.Replaces != nil {
			a.log.linef("%s is launched as it is written. Your stored configuration `%s` differs, and is not changed.", d.file.Name, d.title())
		}
	}
	return storedIDs, inline, nil, nil
}

func (d *draft) equalsStored() bool { return d.Replaces != nil && !d.Replaces.Changed }

// applyAgentFiles resolves the drafts' imports against the files in agents/, wherever those differ from the account's saved agents.
func (a *app) applyAgentFiles(ctx context.Context, drafts, agentFiles []*draft) error {
	fromFiles := map[string]capset.Profile{}
	for _, agent := range agentFiles {
		if agent.equalsStored() {
			continue
		}
		in, _, err := portable.FromAgentFile(agent.file.JSON, nil)
		if err != nil {
			return err
		}
		fromFiles[agent.title()] = in.Normalized().Agent
	}
	if len(fromFiles) == 0 {
		return nil
	}
	stored, err := client.List[configs.SavedAgent](ctx, a.api, a.agentShelf().route)
	if err != nil {
		return err
	}
	byID := map[string]capset.Profile{}
	for _, agent := range stored {
		if _, overridden := fromFiles[agent.Name]; !overridden {
			byID[agent.ID] = agent.Agent
		}
	}
	for name, profile := range fromFiles {
		byID[launch.InlinePrefix+name] = profile
	}
	for _, d := range drafts {
		// A draft without Resolved was rejected outright.
		if d.Resolved == nil || !slices.ContainsFunc(d.imports(), func(name string) bool { return fromFiles[name].Name != "" }) {
			continue
		}
		if _, err := d.judge(byID); err != nil {
			return err
		}
		if d.Replaces != nil {
			d.Replaces.Changed = true
		}
	}
	return nil
}
