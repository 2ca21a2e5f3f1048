package lint

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// The escapes of GitHub's workflow commands.
var (
	workflowData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	workflowProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func writeGitHub(w io.Writer, r shownReport) error {
	faults := faultsOf(r.Findings)

	var out bytes.Buffer
	out.WriteString(r.VerdictText)
	for _, each := range faults {
		f := each[0]
		file := workflowProperty.Replace(text.Line(f.File))
		title := workflowProperty.Replace(each.rules())
		message := workflowData.Replace(text.Line(f.Message) + "\nFix: " + text.Line(f.Remedy))
		fmt.Fprintf(&out, "::%s file=%s,line=%d,title=%s::%s\n", f.Severity, file, max(f.Line, 1), title, message)
	}
	if r.VerdictText != "" {
		writeEnding(&out, r, faults)
	}

	_, err := out.WriteTo(w)
	return err
}
