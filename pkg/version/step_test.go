package version_test

import (
	"testing"

	"github.com/agones-operator/agones-olm/pkg/version"
)

func TestOneStep(t *testing.T) {
	line := func(major, minor uint64) version.Line { return version.Line{Major: major, Minor: minor} }
	for _, c := range []struct {
		from, to version.Line
		missing  []version.Line
		want     bool
	}{
		{line(1, 60), line(1, 60), nil, true},
		{line(1, 59), line(1, 60), nil, true},
		{line(1, 58), line(1, 60), nil, false},
		{line(1, 58), line(1, 60), []version.Line{line(1, 59)}, true},
		{line(1, 57), line(1, 60), []version.Line{line(1, 58)}, false},
		{line(1, 9), line(2, 0), nil, true},
		{line(1, 9), line(2, 1), nil, false},
		{line(1, 9), line(2, 1), []version.Line{line(2, 0)}, true},
		{line(1, 9), line(3, 0), nil, false},
		{line(0, 0), line(0, 2), []version.Line{line(0, 0), line(0, 1)}, true},
	} {
		if got := c.to.IsOneStepFrom(c.from, c.missing); got != c.want {
			t.Errorf("from %s to %s without %v: %t", c.from, c.to, c.missing, got)
		}
	}
}
