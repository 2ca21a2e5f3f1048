//go:build real

package bench

import (
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/test/fixture"
	"github.com/agones-operator/agones-olm/test/harness"
)

const addedPackages = 300

func TestAdd(t *testing.T) {
	table := &results{}
	registry := harness.Registry(t) + "/add"
	bundle := func(minor int) string {
		return fixture.Bundle{Version: fmt.Sprintf("1.%d.0", minor)}.Push(t, fmt.Sprintf("%s/widgets-bundle:%d", registry, minor))
	}
	add := func(catalog string, minor int) sample {
		return measure(t, "Added:", exec.Command(harness.Binary(), "add", bundle(minor), "--catalog", catalog))
	}

	dir, megabytes := manyPackages(t, addedPackages)
	catalog := pushCatalog(t, dir, registry+"/catalog:latest")
	first := add(catalog, 0)
	var ourRuns, theirRuns []sample
	for minor := 1; minor <= 3; minor++ {
		ourRuns = append(ourRuns, add(catalog, minor))
		theirRuns = append(theirRuns, addWithOPM(t, dir, bundle(minor), registry+"/theirs:latest"))
	}
	ours, theirs := summarize(ourRuns), summarize(theirRuns)
	table.add("`add` to a catalog of %d packages, %.0f MB | %.2f s | `opm render`, `opm validate`, a cache build and `crane append`, %.1f s | %.1f times faster",
		addedPackages, megabytes, ours.seconds, theirs.seconds, theirs.seconds/ours.seconds)
	table.add("The first `add` to one that opm built | %.2f s | The same | %.1f times faster", first.seconds, theirs.seconds/first.seconds)

	dir, _ = manyPackages(t, 10*addedPackages)
	catalog = pushCatalog(t, dir, registry+"/large:latest")
	add(catalog, 0)
	large := add(catalog, 1)
	table.add("Its memory at ten times the size | %.0f MB | At %d packages, %.0f MB | %.1f times as much",
		large.megabytes, addedPackages, ours.megabytes, large.megabytes/ours.megabytes)
	t.Log(table)
}

// manyPackages writes copies of the public catalogs under other names.
func manyPackages(t *testing.T, count int) (dir string, megabytes float64) {
	public, err := fileset.ReadDir(harness.Shared("public-catalogs"))
	fixture.Must(t, err)
	names, dir := public.Names(), t.TempDir()
	for i := range count {
		original := names[i%len(names)]
		pkg := fmt.Sprint(path.Dir(original), "-", i)
		text := strings.ReplaceAll(string(public[original]), path.Dir(original), pkg)
		fixture.WriteFile(t, filepath.Join(dir, "configs", pkg, "catalog.yaml"), text)
		megabytes += float64(len(text)) / 1e6
	}
	return dir, megabytes
}

func pushCatalog(t *testing.T, dir, image string) string {
	for _, cmd := range [][]string{
		{"tar", "-cf", dir + "/layer.tar", "-C", dir, "configs"},
		{"crane", "append", "--oci-empty-base", "-f", dir + "/layer.tar", "-t", image},
		{"crane", "mutate", image, "--label", "operators.operatorframework.io.index.configs.v1=/configs"},
	} {
		harness.Output(t, exec.Command(cmd[0], cmd[1:]...))
	}
	return image
}

// addWithOPM is the usual script. It has the catalog's files at hand, and so pulls none.
func addWithOPM(t *testing.T, dir, bundle, image string) sample {
	const script = `
mkdir -p configs/widgets
opm render "$0" --use-http --migrate-level=bundle-object-to-csv-metadata -o yaml > configs/widgets/catalog.yaml
name=$(sed -n 's/^name: //p' configs/widgets/catalog.yaml)
printf -- '---\n%s\n' "{schema: olm.package, name: widgets, defaultChannel: stable}" \
  "{schema: olm.channel, package: widgets, name: stable, entries: [{name: $name}]}" >> configs/widgets/catalog.yaml
opm validate configs
rm -rf tmp
opm serve configs --cache-dir tmp/cache --cache-only --termination-log log --pprof-addr=
tar -cf layer.tar configs tmp
crane append --oci-empty-base -f layer.tar -t "$1"`

	cmd := exec.Command("bash", "-ec", script, bundle, image)
	cmd.Dir, cmd.Env = dir, fixture.EnvironmentForOPM(t, harness.Registry(t))
	return measure(t, "", cmd)
}
