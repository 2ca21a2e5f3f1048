package version_test

import (
	"regexp"
	"strings"
	"testing"

	olm "github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// FuzzParse reads the same text as a version, a minor and a range.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"v1.29.0-rc-1", "1.2.3-0", "1.60", "=1.60.0", ">=1.50 <1.55 || ~1.2.x",
		"1.0.0-rc.99999999999999999999", "1.0.0-" + strings.Repeat("a", 120),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := version.Parse(text); err == nil && parse(t, v.Tag()) != v {
			t.Errorf("%s does not come back from its tag", v)
		}
		if v, err := version.ParseUpstream(text); err == nil {
			checkCanBePublished(t, v)
		}
		var line version.Line
		if line.UnmarshalText([]byte(text)) == nil && parse(t, line.String()+".0").Line() != line {
			t.Errorf("the minor %s does not come back from its text", line)
		}
		if r, err := version.ParseRange(text); err == nil {
			checkRange(t, r)
		}
	})
}

var imageTag = regexp.MustCompile(`^\w[\w.-]{0,127}$`)

func checkCanBePublished(t *testing.T, v version.Version) {
	v.Release = 999999
	if !imageTag.MatchString(v.Tag()) {
		t.Errorf("%s is no image tag", v.Tag())
	}
	if _, err := olm.Parse(v.Upstream().String()); err != nil {
		t.Errorf("OLM cannot read %s: %v", v, err)
	}
}

func checkRange(t *testing.T, r version.Range) {
	if v, exact := r.Exact(); exact && !r.Contains(v) {
		t.Errorf("%q names %s and does not hold it", r, v)
	}
	if v := parse(t, "1.60.0-rc"); r.Contains(v) && !r.Spans(v) {
		t.Errorf("%q holds %s and does not span it", r, v)
	}
}
