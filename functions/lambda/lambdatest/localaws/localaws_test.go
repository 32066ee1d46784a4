package localaws

import (
	"net/http/httptest"
	"testing"

	"git.example/cabinet.git/shared/platform/aws"
	"git.example/cabinet.git/shared/platform/platformtest"
)

func TestHandler_PassesTheTableSuite(t *testing.T) {
	web := httptest.NewServer(Handler{platformtest.NewBench(t).Ports})
	defer web.Close()
	account, err := aws.FromEnv(func(name string) string { return BuildEnv(web.URL)[name] })
	platformtest.Must(t, err)
	platformtest.TestTable(t, account.Table(""))
}
