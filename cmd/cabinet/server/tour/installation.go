package tour

import (
	"fmt"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/transfer"
)

func (t *Tour) accounts() {
	t.each(Anyone, "GET /healthz, GET /config, GET /openapi.json")
	t.each(MembersAndRunners, "GET /me")
	t.each(Admins, "DELETE /tokens/%s, GET /tokens", t.call(Admins, "POST /tokens", object{"account": "ci", "role": "member"})["id"])
}

func (t *Tour) export() {
	path := fmt.Sprint("/exports/", t.call(Admins, "POST /exports", nil)["id"])
	t.each(Admins, "GET %[1]s/tables/gg_config, POST %[1]s/renew, POST %[1]s/cut, GET %[1]s/objects, DELETE %[1]s", path)
	t.Settle()
}

// Import needs a Cabinet that is empty, and so goes before Build.
func (t *Tour) Import() {
	manifest := transfer.Manifest{ID: platform.NewID(t.Now()), Format: platform.Format, StartedAt: t.Now(), Tables: []platform.TableName{runs.RunTable}}
	const content = "An imported file."
	path, digest := "/imports/"+manifest.ID, platform.Digest([]byte(content))
	asked := object{"objects": []transfer.IncomingObject{{Key: "uploads/" + digest, Size: int64(len(content)), SHA256: digest}}}
	begin := func() {
		t.call(Admins, "POST /imports", manifest)
		t.put(servertest.Read[[]object](t.send(Admins, "POST "+path+"/objects", asked))[0], content)
	}
	begin()
	t.each(Admins, "POST /imports/abort")
	begin()
	t.call(Admins, "POST "+path+"/rows", object{"rows": []transfer.StoredRow{{Table: runs.RunTable, Partition: "deleted", Sort: "row"}}})
	t.each(Admins, "POST %s/end", path)
	t.each(Members, "POST /jobs/resume")
}

// Outside takes the routes that need a sign-in directory, which has issued the access token, and svgl.app.
func (t *Tour) Outside(accessToken string) {
	t.call(Admins, "POST /accounts", object{"account": "invited", "email": "invited@example.test"})
	t.call(Anyone, "POST /sessions", object{"accessToken": accessToken})
	t.call(Members, "POST /models/logo", object{"url": "https://svgl.app/logo.svg"})
}
