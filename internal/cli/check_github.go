package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/reachflow/reachflow/client"
	"github.com/reachflow/reachflow/internal/cli/screen"
)

// The escapes of a workflow command, which keep a file's text from starting a command of its own.
var (
	annotationMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotate writes diagnostics as GitHub Actions shows them on a file's lines.
func annotate(w io.Writer, diagnostics []client.Diagnostic) error {
	for _, d := range diagnostics {
		line := fmt.Sprintf("::%s file=%s,line=%d,col=%d::%s", annotationProperty.Replace(d.Severity),
			annotationProperty.Replace(filepath.ToSlash(d.File)), d.Line, d.Column, annotationMessage.Replace(d.Message))
		if _, err := fmt.Fprintln(w, screen.Text(line)); err != nil {
			return err
		}
	}
	return nil
}
