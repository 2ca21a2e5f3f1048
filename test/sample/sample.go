// Package sample continues the sample chart with versions whose pods can run. Their programs are in ./lobby.
package sample

import (
	"embed"
	"io/fs"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// base is the newest version of the built-in sample, whose archives users have locked and so cannot change.
const base = "1.2.0"

//go:embed chart
var changes embed.FS

// Chart returns the sample, with an admission webhook and an aggregated API, as a version.
func Chart(t testing.TB, version string) fixture.Chart {
	t.Helper()
	chart := fixture.Sample(t, base)
	fixture.Must(t, fs.WalkDir(changes, "chart", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := changes.ReadFile(name)
		chart = chart.With(strings.TrimPrefix(name, "chart/"), string(text))
		return err
	}))
	return chart.As(version)
}
