//go:build real

package verdicts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/test/fixture"
)

const channel = "stable"

// prepare writes the trial's bundles, gets our verdict, and adds the package to a catalog unless opm refuses it.
func (tr *trial) prepare(t *testing.T, dir, catalog string) {
	t.Helper()
	var paths []string
	for i, version := range tr.versions {
		paths = append(paths, filepath.Join(dir, tr.pkg, fmt.Sprint("version", i)))
		version.write(t, paths[i], tr.pkg)
	}

	config, err := tr.render(paths)
	if err != nil {
		tr.complaint = "opm: " + err.Error()
		tr.ours = validate(t, paths...)
		return
	}

	var text bytes.Buffer
	fixture.Must(t, declcfg.WriteJSON(config, &text))
	file := filepath.Join(catalog, tr.pkg+".json")
	fixture.Must(t, os.WriteFile(file, text.Bytes(), 0o644))

	// A single bundle must be judged right without its catalog.
	if len(paths) > 1 {
		paths = append(paths, file)
	}
	tr.ours = validate(t, paths...)
}

// render has opm embed each bundle in its entry, so that OLM needs no image and no unpack Job.
func (tr *trial) render(paths []string) (declcfg.DeclarativeConfig, error) {
	config := declcfg.DeclarativeConfig{
		Packages: []declcfg.Package{{Schema: declcfg.SchemaPackage, Name: tr.pkg, DefaultChannel: channel}},
		Channels: []declcfg.Channel{{Schema: declcfg.SchemaChannel, Package: tr.pkg, Name: channel}},
	}

	previous := ""
	for _, path := range paths {
		var stdout, stderr bytes.Buffer
		render := exec.Command("opm", "render", path)
		render.Stdout, render.Stderr = &stdout, &stderr
		if err := render.Run(); err != nil {
			return config, fmt.Errorf("%w: %s", err, &stderr)
		}
		rendered, err := declcfg.LoadReader(&stdout)
		if err != nil {
			return config, err
		}

		entry := rendered.Bundles[0]
		config.Bundles = append(config.Bundles, entry)
		config.Channels[0].Entries = append(config.Channels[0].Entries, declcfg.ChannelEntry{Name: entry.Name, Replaces: previous})
		tr.csvs = append(tr.csvs, entry.Name)
		previous = entry.Name
	}

	var first v1alpha1.ClusterServiceVersion
	_ = json.Unmarshal([]byte(config.Bundles[0].CsvJSON), &first) // it is for OLM to refuse the rest
	tr.modes = first.Spec.InstallModes

	// This is what "opm validate" does, and "opm serve" before it serves any package.
	_, err := declcfg.ConvertToModel(config)
	return config, err
}
