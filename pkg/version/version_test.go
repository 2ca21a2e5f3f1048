package version_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/version"
)

func parse(t *testing.T, text string) version.Version {
	t.Helper()
	v, err := version.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestNames(t *testing.T) {
	for text, want := range map[string]string{
		"1.60.0":       "v1.60.0 op.v1.60.0 1.60.0",
		" v1.60.0 ":    "v1.60.0 op.v1.60.0 1.60.0",
		"1.60.0-12":    "v1.60.0-12 op-v1.60.0-12 1.60.0",
		"1.29.0-rc.1":  "v1.29.0-rc.1 op.v1.29.0-rc.1 1.29.0-rc.1",
		"v1.29.0-rc-1": "v1.29.0-rc-1 op-v1.29.0-rc-1 1.29.0-rc",
	} {
		v := parse(t, text)
		if got := fmt.Sprint(v.Tag(), " ", v.CSVName("op"), " ", v.Upstream()); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"": "not a version", "1.60": "not a version", "01.2.3": "not a version", "1.60.0+": "not a version", "1.60.0+a+b": "build metadata",
		"1.60.0-1-2": "two rebuild numbers", "1.60.0-1": "names a rebuild",
	} {
		if _, err := version.ParseUpstream(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestOrder(t *testing.T) {
	var versions []version.Version
	for text := range strings.FieldsSeq("1.60.0-10 1.6.0 1.60.1 1.60.0 1.60.0-rc 1.60.0-2 1.9.0 1.60.0") {
		versions = append(versions, parse(t, text))
	}
	if got, want := fmt.Sprint(version.Sorted(versions)), "[1.6.0 1.9.0 1.60.0-rc 1.60.0 1.60.0-2 1.60.0-10 1.60.1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRanges(t *testing.T) {
	for text, want := range map[string]string{
		"":                 "1.6.0 1.59.0 1.60.0 1.60.2",
		"1.60":             "1.60.0 1.60.2",
		"v1.60.0":          "1.60.0",
		">=1.59 <1.60.1":   "1.59.0 1.60.0",
		"1.6.0 || 1.60.2":  "1.6.0 1.60.2",
		"1.60.0-rc":        "1.60.0-rc",
		">=1.60.0-0 <1.61": "1.60.0-rc 1.60.0 1.60.2",
	} {
		r, err := version.ParseRange(text)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for v := range strings.FieldsSeq("1.6.0 1.59.0 1.60.0-rc 1.60.0 1.60.2") {
			if r.Contains(parse(t, v)) {
				got = append(got, v)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q holds %v, want %s", text, got, want)
		}
	}
}

func TestBuildMetadataIsDroppedOnlyFromAChartsVersion(t *testing.T) {
	for text, want := range map[string]string{"1.2.0+build.7": "1.2.0", "v1.2.0-rc.1+up4-7": "1.2.0-rc.1"} {
		if got, err := version.ParseUpstream(text); err != nil || got.String() != want {
			t.Errorf("%q gives %s, %v; want %s", text, got, err, want)
		}
		if _, err := version.Parse(text); err == nil {
			t.Errorf("%q passes for the name of a build", text)
		}
	}
}
