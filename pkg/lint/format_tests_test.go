package lint

import (
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

func TestTestsInEachFormat(t *testing.T) {
	failure := &finding.Finding{Rule: "1 to 2", Severity: finding.Error, File: "2", Message: "<no>\n::stop", Remedy: "read"}
	tests := []Test{{Name: "1"}, {Name: "1 to 2", Failure: failure}, {Name: "2", Skipped: "not run"}}

	for format, want := range map[string]string{
		"junit":  `tests="3" failures="1" errors="0" skipped="1"`,
		"github": "::error file=2,line=1,title=1 to 2::<no>",
		"sarif":  `"ruleId": "1 to 2"`,
	} {
		var out strings.Builder
		err := Report{}.WriteWithTests(&out, format, tests)
		if err != nil || !strings.Contains(out.String(), want) || strings.Contains(out.String(), "\n::stop") {
			t.Errorf("%s: %v, want %q in:\n%s", format, err, want, &out)
		}
	}
}
