package load

import (
	"errors"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/parallel"
)

const tooMuchRemedy = "Take out what is not part of the bundle."

// UnreadableBundle stands for a bundle of which nothing could be read.
func UnreadableBundle(name string, why finding.Finding) *Bundle {
	return &Bundle{Source: Source{Name: name}, Unreadable: []finding.Finding{why}}
}

// ReadBundle reads the bundle at the root of fsys.
func ReadBundle(source Source, fsys fs.FS, cache *Cache) *Bundle {
	b := &Bundle{Source: source}
	b.Examples = sync.OnceValues(b.parseExamples)
	b.PackedSize = sync.OnceValue(b.measure)

	manifests := b.list(fsys, ManifestsDir)
	paths := slices.Concat(manifests, b.list(fsys, MetadataDir))
	if err := bundleLimits.Admit(fsys, paths); err != nil {
		return UnreadableBundle(b.Name, finding.In(b.Name).Failure(err).WithRemedy(tooMuchRemedy))
	}

	budget := bundleLimits.Budget()
	// There are more readers than processors, because one often waits for another to parse a schema that they share.
	readers := 2 * runtime.GOMAXPROCS(0)
	files := parallel.MapUpTo(readers, paths, func(path string) *File { return readBundleFile(fsys, b.Name, path, budget, cache) })
	b.Manifests = files[:len(manifests)]
	b.MetadataFiles = files[len(manifests):]
	if budget.Spent() {
		for _, f := range files {
			b.refuse(finding.DefaultRemedy(tooMuchRemedy, f.Unreadable)...)
		}
		return b
	}

	for _, f := range b.Manifests {
		b.addManifest(f)
	}
	if b.CSV == nil && !b.MayHideObjects() {
		b.refuse(b.PlaceOf(ManifestsDir).Errorf("there is no ClusterServiceVersion").
			WithRemedy("Add the operator's CSV to manifests/."))
	}

	b.Metadata = readMetadata(b.MetadataFiles)
	b.refuse(b.annotationFaults(fsys)...)

	b.ReleaseConfig = readSettings[ReleaseConfig](fsys, b.Name, ReleaseConfigFile)
	return b
}

// PlaceOf is the place of a whole file or folder of the bundle.
func (b *Bundle) PlaceOf(path string) finding.Place { return finding.In(finding.Join(b.Name, path)) }

func (b *Bundle) refuse(faults ...finding.Finding) { b.Unreadable = append(b.Unreadable, faults...) }

// list returns the paths of the visible files in one of the bundle's folders.
func (b *Bundle) list(fsys fs.FS, dir string) []string {
	entries, err := fs.ReadDir(fsys, dir)
	if errors.Is(err, fs.ErrNotExist) {
		b.refuse(finding.In(b.Name).Errorf("there is no %s folder", dir).
			WithRemedy("A bundle has manifests/ for its CSV and other objects, and metadata/annotations.yaml."))
	} else if err != nil {
		b.refuse(b.PlaceOf(dir).Failure(err))
	}

	var paths []string
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		hidden := strings.HasPrefix(entry.Name(), ".")
		switch {
		case !entry.IsDir() && !hidden:
			paths = append(paths, name)
		case dir == ManifestsDir && hidden:
			b.refuse(b.PlaceOf(name).Errorf("manifests/ may not hold a hidden file").WithRemedy("Remove it.").WithImpact(finding.Advice))
		case dir == ManifestsDir:
			b.refuse(b.PlaceOf(name).Errorf("manifests/ may not hold a folder").WithRemedy("Move its files up into manifests/."))
		}
	}
	return paths
}

func (b *Bundle) addManifest(f *File) {
	if f.holdsNoObject() {
		// opm and OLM v0 pass over such a file.
		b.refuse(finding.DefaultImpact(finding.Advice, f.Unreadable)...)
		return
	}

	b.refuse(f.Unreadable...)
	switch {
	case f.IsCRD():
		b.CRDs = append(b.CRDs, f.crd)
	case f.IsCSV() && b.CSV != nil:
		first := path.Base(b.CSVFile.Path)
		b.refuse(f.At("kind").Errorf("a second ClusterServiceVersion; the first is in %s", first).
			WithRemedy("Give each version a bundle of its own."))
	case f.IsCSV():
		b.CSV = f.csv
		b.CSVFile = f
		b.refuse(f.Misread...)
	}
}
