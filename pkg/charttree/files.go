// Package charttree reads a Helm chart as the tree that it is: its subcharts, and the syntax of its templates.
//
// A template's name is its path under templates/ or, in a subchart, its whole path: charts/NAME/templates/FILE.
package charttree

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// Limits on a chart with all its subcharts unpacked.
const (
	maxSubcharts = 200
	maxUnpacked  = 50 << 20
)

const templatesDir = "templates/"

var chartDir = regexp.MustCompile(`^(charts/[^/]+/)*`)

// Split returns the folder of the chart or subchart that a file belongs to, and the file's path in there.
func Split(file string) (dir, rest string) {
	if !strings.HasPrefix(file, "charts/") {
		return "", file
	}
	dir = chartDir.FindString(file)
	return dir, file[len(dir):]
}

// IsTemplate reports whether a file is a template of the chart or of a subchart.
func IsTemplate(file string) bool {
	_, rest := Split(file)
	return strings.HasPrefix(rest, templatesDir)
}

// IsPartial reports whether Helm only parses a template, and renders no object from it.
func IsPartial(file string) bool { return strings.HasPrefix(path.Base(file), "_") }

// IsNotes reports whether a template is the text that Helm prints after an install.
func IsNotes(file string) bool { return path.Base(file) == "NOTES.txt" }

// Templates returns the paths of all templates, in order.
func Templates(files fileset.Set) []string {
	return slices.DeleteFunc(files.Names(), func(file string) bool { return !IsTemplate(file) })
}

// FileOf returns the path of the template that has a name.
func FileOf(name string) string {
	if dir, _ := Split(name); dir != "" && IsTemplate(name) {
		return name
	}
	return templatesDir + name
}

// NameOf undoes FileOf.
func NameOf(file string) string { return strings.TrimPrefix(file, templatesDir) }

// Unpack returns a copy of a chart in which every subchart is a folder.
func Unpack(packed fileset.Set) (fileset.Set, error) {
	files := maps.Clone(packed)
	size := 0
	for range maxSubcharts {
		names := files.Names()
		next := slices.IndexFunc(names, isSubchartArchive)
		if next < 0 {
			return files, nil
		}

		added, err := unpackSubchart(files, names[next])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", names[next], err)
		}
		size += added
		if size > maxUnpacked {
			return nil, fmt.Errorf("the subcharts unpack to more than the limit of %d MiB", maxUnpacked>>20)
		}
	}
	return nil, fmt.Errorf("the chart reaches the limit of %d subcharts", maxSubcharts)
}

func isSubchartArchive(file string) bool {
	_, rest := Split(file)
	return path.Dir(rest) == "charts" && path.Ext(rest) == ".tgz" && !isIgnored(path.Base(rest))
}

// isIgnored reports whether Helm passes over an entry of charts/.
func isIgnored(entry string) bool { return strings.IndexAny(entry, "_.") == 0 }

var versionSuffix = regexp.MustCompile(`(-v?\d+\.\d+.*)?\.tgz$`)

// unpackSubchart leaves the version out of the folder's name, so that a config's paths hold for the next version.
func unpackSubchart(files fileset.Set, file string) (size int, err error) {
	entries, err := archive.LoadArchiveFiles(bytes.NewReader(files[file]))
	if err != nil {
		return 0, err
	}
	delete(files, file)

	dir := path.Join(path.Dir(file), versionSuffix.ReplaceAllString(path.Base(file), ""))
	if len(files.Sub(dir)) > 0 {
		dir = strings.TrimSuffix(file, ".tgz")
	}
	for _, entry := range entries {
		files[path.Join(dir, entry.Name)] = entry.Data
		size += len(entry.Data)
	}
	return size, nil
}
