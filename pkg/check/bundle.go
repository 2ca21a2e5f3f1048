package check

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

const (
	manifestsDir = "manifests"
	metadataDir  = "metadata"
	csvKind      = "ClusterServiceVersion"
	crdKind      = "CustomResourceDefinition"
)

// bundle is a registry+v1 bundle, parsed once for all rules.
type bundle struct {
	name string
	// folder is the name of the bundle's own folder, and labels are its image's. Either may be unknown.
	folder string
	labels map[string]string
	// submission is set for a bundle in an operator's folder of a community repository.
	submission    *submission
	releaseConfig *settings[releaseConfig]

	manifests, metadata []*file
	// csv is nil if the bundle has none that can be read. csvFile holds it.
	csv     *v1alpha1.ClusterServiceVersion
	csvFile *file
	crds    []*crd
	bundleMetadata
	// unreadable lists the faults at which operator-sdk and scorecard give up before they check anything.
	unreadable []Finding

	// Several rules report these, so each is worked out once.
	examples                     func() ([]example, error)
	csvFindings, contentFindings func() []Finding
	removedAPIs                  func() []Finding
	packed                       func() packedSize
}

func (b *bundle) origin() place {
	if b.csvFile != nil {
		return b.csvFile.at("")
	}
	return place{file: b.name}
}

func (b *bundle) supports(r rule) bool {
	switch {
	case r.gate, r.name == bundleValidationTest, r.name == bundleFormatRule:
		return true
	case r.suite == scorecardName:
		return len(b.unreadable) == 0
	}
	return b.csv != nil
}

// at finds a field of the CSV.
func (b *bundle) at(format string, args ...any) place { return b.csvFile.at(format, args...) }

func (b *bundle) files() []*file { return slices.Concat(b.manifests, b.metadata) }

// objects returns the manifests that hold an object.
func (b *bundle) objects() []*file {
	return slices.DeleteFunc(slices.Clone(b.manifests), func(f *file) bool { return f.object == nil })
}

func loadBundle(name string, fsys fs.FS) *bundle {
	b := &bundle{name: name, folder: path.Base(name)}
	b.examples = sync.OnceValues(b.parseExamples)
	b.csvFindings = sync.OnceValue(b.validateCSV)
	b.contentFindings = sync.OnceValue(b.validateContents)
	b.removedAPIs = sync.OnceValue(b.findRemovedAPIs)
	b.packed = sync.OnceValue(b.measure)

	manifests, metadata := b.list(fsys, manifestsDir), b.list(fsys, metadataDir)
	paths := slices.Concat(manifests, metadata)
	if err := bundleLimits.admit(fsys, paths); err != nil {
		b.unreadable = []Finding{place{file: name}.failure(err).remedy("Take out what is not part of the bundle.")}
		return b
	}
	budget := bundleLimits.budget()
	files := inParallel(paths, func(p string) *file { return loadFile(fsys, name, p, budget) })
	b.manifests, b.metadata = files[:len(manifests)], files[len(manifests):]
	if budget.Spent() {
		for _, f := range files {
			b.unreadable = append(b.unreadable, withRemedy("Take out what is not part of the bundle.", f.unreadable)...)
		}
		return b
	}
	for _, f := range b.manifests {
		b.add(f)
	}
	if b.csv == nil && len(b.unreadable) == 0 {
		b.unreadable = append(b.unreadable, place{file: shown(name, manifestsDir)}.errorf("there is no ClusterServiceVersion").
			remedy("Add the operator's CSV to manifests/."))
	}
	b.readMetadata(fsys)
	b.releaseConfig = loadSettings[releaseConfig](fsys, name, releaseConfigFile)
	return b
}

func (b *bundle) list(fsys fs.FS, dir string) []string {
	entries, err := fs.ReadDir(fsys, dir)
	if errors.Is(err, fs.ErrNotExist) {
		b.unreadable = append(b.unreadable, place{file: b.name}.errorf("there is no %s folder", dir).
			remedy("A bundle has manifests/ for its CSV and other objects, and metadata/annotations.yaml."))
	} else if err != nil {
		b.unreadable = append(b.unreadable, place{file: shown(b.name, dir)}.failure(err))
	}
	var paths []string
	for _, entry := range entries {
		p := path.Join(dir, entry.Name())
		at, hidden := place{file: shown(b.name, p)}, strings.HasPrefix(entry.Name(), ".")
		switch {
		case !entry.IsDir() && !hidden:
			paths = append(paths, p)
		case dir != manifestsDir:
		case hidden:
			b.unreadable = append(b.unreadable, at.errorf("manifests/ may not hold a hidden file").remedy("Remove it."))
		default:
			b.unreadable = append(b.unreadable, at.errorf("manifests/ may not hold a folder").remedy("Move its files up into manifests/."))
		}
	}
	return paths
}

func (b *bundle) add(f *file) {
	b.unreadable = append(b.unreadable, f.unreadable...)
	switch {
	case f.crd != nil:
		b.crds = append(b.crds, f.crd)
	case f.csv != nil && b.csv != nil:
		b.unreadable = append(b.unreadable, f.at("kind").errorf("a second ClusterServiceVersion; the first is in %s", path.Base(b.csvFile.path)).
			remedy("Give each version a bundle of its own."))
	case f.csv != nil:
		b.csv, b.csvFile = f.csv, f
		b.unreadable = append(b.unreadable, f.misread...)
	}
}

// object returns the manifest of that kind and name, or nil.
func (b *bundle) object(kind, name string) *file {
	for _, f := range b.objects() {
		if f.object.GetKind() == kind && f.object.GetName() == name {
			return f
		}
	}
	return nil
}

const deploymentsPath = "spec.install.spec.deployments"

func (b *bundle) deployments() []v1alpha1.StrategyDeploymentSpec {
	return b.csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs
}
