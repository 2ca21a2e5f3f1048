// Package arcade is a made-up chart that does, in a small way, each thing that ordinary charts do and Agones's does not.
package arcade

import (
	"embed"
	"io/fs"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// Version is the chart's, which Chart.yaml spells with a v.
const Version = "0.4.0"

//go:embed all:chart
var source embed.FS

// Chart returns it as "helm package" would: the subchart cache is an archive, and the others are folders.
func Chart(t testing.TB) fixture.Chart {
	t.Helper()
	chart := fixture.Chart{Name: "arcade", Version: "v" + Version, Files: map[string][]byte{}}
	cache := fixture.Chart{Name: "cache", Files: map[string][]byte{}}
	fixture.Must(t, fs.WalkDir(source, "chart", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := source.ReadFile(name)
		if inCache, found := strings.CutPrefix(name, "chart/charts/cache/"); found {
			cache.Files[inCache] = text
		} else {
			chart.Files[strings.TrimPrefix(name, "chart/")] = text
		}
		return err
	}))
	return chart.With("charts/cache-2.1.0.tgz", string(cache.Archive(t)))
}
