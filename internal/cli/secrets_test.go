package cli_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reachflow/reachflow/internal/cli"
)

func TestASecretIsReadFromStdinAsEditorsSaveIt(t *testing.T) {
	s := serve(t, routes{"PUT /secrets/token": {body: `{"name": "token"}`}})
	for _, saved := range []string{"a b", "a b\n", "\ufeffa b\r\n\r\n", "\xff\xfea\x00 \x00b\x00\r\x00\n\x00"} {
		inv := cli.Invocation{Stdin: strings.NewReader(saved), Stdout: io.Discard, Stderr: t.Output()}
		assert.Zero(t, inv.Execute(t.Context(), []string{"secrets", "set", "token"}))
		body, _ := s.got("PUT /secrets/token")
		assert.JSONEq(t, `{"value": "a b"}`, body)
	}
	for _, args := range []string{"secrets set token sesame", "secrets set token=sesame"} {
		r := reachflow(t, strings.Fields(args)...)
		assert.Equal(t, 2, r.code)
		assert.NotContains(t, r.stderr, "sesame")
	}
}
