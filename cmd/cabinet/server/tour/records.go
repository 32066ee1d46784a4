package tour

import (
	"fmt"
	"maps"
	"strings"

	"git.example/cabinet.git/shared/platform"
)

// Logo is that of the tour's model.
const Logo = `<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0h9"/></svg>`

func (t *Tour) models() {
	t.call(Members, "POST /models/import", object{"id": t.ModelID})
	form := object{"slug": "extra", "name": "Extra", "provider": "", "aliases": []object{{"slug": "extra", "harnessFamily": "claude"}}}
	t.call(Members, "POST /models", form)
	form["logoSvg"], form["openrouterSlug"] = Logo, t.ModelID
	t.each(Anyone, "GET %s", t.call(Members, "PUT /models/extra", form)["logoUrl"])
	t.call(Members, "POST /models/candidates", form)
	t.each(Members, "POST /models/list-prices/refresh?wait=0")
	t.Settle()
	t.each(Members, `GET /models/list-prices/refresh, GET /models/extra, GET /models/lookup?id=extra, GET /models/extra/history,
		GET /models/extra/candidates, GET /models/openrouter?slug=%s, GET /models/openrouter/search, GET /models/extra/probe-providers`, t.ModelID)
	t.atClear(Members, "DELETE /models/extra")

	small := object{"language": "javascript", "samples": 1}
	start := func() any { return t.call(Members, "POST /models/extra/probes", small)["probe"].(object)["id"] }
	t.call(Members, "POST /models/extra/probe-estimate", small)
	finished := start()
	t.Settle()
	t.each(Members, "GET /models/extra/probes, GET /model-probes/%[1]s, GET /model-probes/%[1]s/status", finished)
	t.later = append(t.later, func() { t.each(OwnerOrAdmin, "POST /model-probes/%s/cancel", start()) })
}

// keep adds a private record, and returns its id and path. adding is the rule for that, and edited the key that is then changed.
func (t *Tour) keep(adding Rule, list string, record object, edited string) (id, path string) {
	id = t.call(adding, "POST "+list, record)["id"].(string)
	path = list + "/" + id
	record = maps.Clone(record)
	record[edited] = fmt.Sprint(record[edited], ", edited")
	t.call(Owner, "PUT "+path, record)
	t.each(Owner, "GET %s", path)
	t.each(EachForItself, "GET %s", list)
	t.atClear(Owner, "DELETE %s", path)
	return id, path
}

func (t *Tour) configs() {
	t.each(Members, "GET /gg/prompt-template, GET /gg/vocabulary")
	config := t.call(Members, "GET /gg/configs/fresh", nil)
	set := config["capabilitySet"].(object)
	set["limits"].(object)["maxCost"] = 2
	profile := set["agents"].([]any)[0].(object)
	agent := object{"agent": profile, "description": Private}
	t.call(Members, "POST /gg/agents/check", agent)
	agentID, agentPath := t.keep(Members, "/gg/agents", agent, "description")
	file := t.call(Owner, "GET "+agentPath+"/file", nil)
	t.call(Owner, "POST /gg/agents/from-file?replaces="+agentID, file)

	config["name"] = "Solo"
	config["agentSources"] = []object{{"profileId": profile["id"], "agentId": agentID, "overrides": []any{}}}
	t.call(EachForItself, "POST /gg/configs/check", config)
	config["description"] = Private
	id, path := t.keep(Owner, "/gg/configs", config, "description")
	file = t.call(Owner, "GET "+path+"/file?inline=true", nil)
	t.call(Owner, "POST /gg/configs/from-file?replaces="+id, file)
	file["description"] = "Shared."
	t.call(EachForItself, "POST /gg/configs/from-file", file)
	t.call(Members, "POST /gg/configs/diff", object{"before": file, "after": file})

	slot := t.call(Owner, "GET "+path, nil)["launchInputs"].([]any)[0].(object)["name"].(string)
	t.configID, t.member = id, object{"ggConfigId": id, "ggSlotModels": object{slot: t.ModelID}}
}

var tourCases = []object{{"slug": "tour", "version": "1"}}

func (t *Tour) cases() {
	const content = "An uploaded file."
	digest := platform.Digest([]byte(content))
	if signed := t.call(Members, "POST /uploads", object{"sha256": digest, "size": len(content)})["put"]; signed != nil {
		t.put(signed, content)
	}
	t.call(Members, "PUT /test-cases/tour/versions/1", object{
		"name": "Tour", "prompt": "Write answer.txt.", "checks": []object{{"name": "ok", "command": "test -f answer.txt"}},
		"files": object{"upload.txt": object{"sha256": digest}, "large.txt": strings.Repeat("Too large for a row. ", 1600)},
	})
	t.each(Members, "GET /test-cases, GET /test-cases/tour/versions")
	t.each(MembersAndRunners, "GET /test-cases/tour/versions/1, GET /uploads/%s", digest)

	t.call(Members, "PUT /test-cases/tour-deleted/versions/1", object{
		"name": "Deleted", "prompt": strings.Repeat("Too large for a row. ", 1600), "files": object{"upload.txt": object{"sha256": digest}},
	})
	t.each(OwnerOrAdmin, "DELETE /test-cases/tour-deleted/versions/1")
	t.Settle()
}

func (t *Tour) dashboards() {
	const text = "counted:true | stats avg(score), sum(metric.cost) by model"
	t.call(Members, "POST /gg/query/check", object{"text": text})
	t.call(Members, "POST /gg/query/complete", object{"text": text, "cursor": 2})
	t.call(Members, "POST /gg/query/narrow", object{"text": text, "slices": []object{{"field": "model", "value": t.ModelID}}})
	t.call(Members, "POST /gg/query", object{"text": text})
	t.call(Members, "POST /gg/query/batch", object{"queries": []object{{"text": text}, {"text": "| limit 50"}}})
	t.call(Members, "POST /gg/query/rows", object{})
	t.each(Members, "GET /gg/fields")
	t.keep(Members, "/gg/saved-queries", object{"name": Private, "query": text}, "name")
	t.keep(Members, "/gg/dashboards", object{"name": Private, "panels": []object{{"title": Private, "query": text, "width": 6}}}, "name")
}
