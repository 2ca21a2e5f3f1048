package chart

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// A driver is the templates of ours that render upstream's. The first is in published operators, whose bytes must not
// change without cause. The second adds the files in second/ to it, for all that other charts do.
//
//go:embed all:templates all:second
var drivers embed.FS

const secondDriver = 2

const (
	// driverTemplate renders all objects, and is the Template of those that the driver adds.
	driverTemplate = "release.yaml"

	upstreamDir = "upstream/"
	notice      = "This chart was changed by agones-olm to run under helm-operator: see templates/_run.tpl.\n" +
		"values.yaml and the files in templates/upstream differ from upstream's.\n"
)

// place is one template of one part of the chart.
type place struct {
	// Name is the template's, with the part's aliases in the place of its folders.
	Name string `json:"name"`
	// Source is the name of the template that it is rendered from.
	Source string   `json:"source"`
	Scope  []string `json:"scope,omitempty"`
	// Path and BasePath are what it knows as .Template.Name and .Template.BasePath.
	Path     string `json:"path"`
	BasePath string `json:"basePath"`
}

func (a *adaptation) chooseDriver() {
	namesTemplates := slices.ContainsFunc(a.templates(), func(file string) bool {
		return !isCRDFile(file, a.cfg) && bytes.Contains(a.files[file], []byte(".Template."))
	})
	isAsked := a.cfg.Adapt.Driver == secondDriver || len(a.cfg.Adapt.Generated) > 0 || a.cfg.CRDs.Anywhere
	readsCapabilities := slices.ContainsFunc(a.cfg.Profiles, setsCapabilities)
	converts := slices.ContainsFunc(a.files.Names(), func(file string) bool {
		return isCRDFile(file, a.cfg) && bytes.Contains(a.files[file], []byte("conversionReviewVersions"))
	})

	if isAsked || namesTemplates || readsCapabilities || converts || len(a.parts) > 1 {
		a.settings.Driver = secondDriver
	}
}

var (
	testHookLine = regexp.MustCompile(`^ +["']?helm\.sh/hook["']?: *["']?test(-success|-failure)?["']?\s*$`)
	definition   = regexp.MustCompile(`\{\{-?\s*define\s`)
	checksValues = regexp.MustCompile(`\{\{[^}]*\b(fail|required|include|template)\b`)
)

// isLeftOut reports whether the operator has no use for a file.
func (a *adaptation) isLeftOut(file string, text []byte) bool {
	if isCRDFile(file, a.cfg) || file == ".helmignore" {
		return true
	}
	if a.settings.Driver != secondDriver {
		return file == templatesDir+"NOTES.txt"
	}

	switch {
	case !charttree.IsTemplate(file) || charttree.IsPartial(file):
		return false
	case a.inLibrary(file):
		return true
	case charttree.IsNotes(file):
		// Nobody reads the notes, but many charts check their values there.
		return !checksValues.Match(text)
	}
	goesToBundle := a.cfg.CRDs.Anywhere && holdsOnlyCRDs(file, text)
	return goesToBundle || holdsOnlyTests(text)
}

func holdsOnlyTests(text []byte) bool {
	return bytes.Contains(text, []byte("helm.sh/hook")) && holdsOnly(testHookLine, text)
}

// holdsOnly reports whether a template has objects, that kind of line for each of them, and nothing that others need.
func holdsOnly(line *regexp.Regexp, text []byte) bool {
	// A CRD can be a megabyte, so the patterns are tried only where they can match.
	objects, marked := 0, 0
	for each := range bytes.Lines(text) {
		isKind := bytes.HasPrefix(each, []byte("kind:"))
		if isKind {
			objects++
		}
		mayMatch := isKind || bytes.Contains(each, []byte("helm.sh/hook"))
		if mayMatch && line.Match(each) {
			marked++
		}
	}
	return marked > 0 && marked == objects && !definition.Match(text)
}

func (a *adaptation) inLibrary(file string) bool {
	dir, _ := charttree.Split(file)
	return slices.ContainsFunc(a.parts, func(part charttree.Part) bool { return part.Dir == dir && part.IsLibrary() })
}

// hide returns the path at which Helm parses a template, but does not render it. Every template goes one folder
// deeper, which keeps the order in which Helm lets a chart redefine its subcharts' templates.
func hide(file string) string {
	dir, rest := charttree.Split(file)
	name := strings.TrimPrefix(rest, templatesDir)
	if !charttree.IsPartial(name) {
		name = path.Join(path.Dir(name), "_"+path.Base(name))
	}
	return dir + templatesDir + upstreamDir + name
}

// addDriver hides the upstream templates from Helm, and adds ours, which render them.
func (a *adaptation) addDriver() error {
	all, err := fileset.Read(drivers)
	if err != nil {
		return err
	}
	ours := all.Sub("templates")
	if a.settings.Driver == secondDriver {
		maps.Copy(ours, all.Sub("second"))
		ours["_places.tpl"] = a.listPlaces()
	}
	if overlay := a.cfg.Adapt.Overlay.Data; len(overlay) > 0 {
		ours["_overlay.tpl"] = bytes.ReplaceAll(overlay, []byte("\r\n"), []byte("\n"))
	}

	if err := a.hideTemplates(); err != nil {
		return err
	}
	maps.Copy(a.files, ours.Under(templatesDir))
	a.files["olm/NOTICE"] = []byte(notice)
	a.files[settingsFile], err = json.MarshalIndent(a.settings, "", "  ")
	return err
}

func (a *adaptation) hideTemplates() error {
	hidden := fileset.Set{}
	for _, file := range a.templates() {
		to := hide(file)
		if _, taken := hidden[to]; taken {
			return fmt.Errorf("%s and another template would both become %s", file, to)
		}
		hidden[to] = a.files[file]
		delete(a.files, file)

		if strings.HasPrefix(file, templatesDir) && !charttree.IsPartial(file) {
			a.settings.Templates[charttree.NameOf(file)] = charttree.NameOf(to)
		}
	}
	maps.Copy(a.files, hidden)
	return nil
}

// listPlaces fills in the settings' places. It returns templates that give each hidden one its old name back,
// since charts include each other's files by name.
func (a *adaptation) listPlaces() []byte {
	var names bytes.Buffer
	for _, part := range a.parts {
		root := a.parts[0].Metadata.Name + "/" + part.Prefix()
		for _, file := range part.Templates(a.files) {
			inPart := strings.TrimPrefix(file, part.Dir)
			p := place{
				Name:     charttree.NameOf(part.Prefix() + inPart),
				Source:   charttree.NameOf(file),
				Scope:    part.Scope,
				Path:     root + inPart,
				BasePath: root + "templates",
			}
			fmt.Fprintf(&names, "{{ define %q }}{{ include \"olm.file\" (list . %q %q) }}{{ end }}\n", p.Path, p.Name, root+hide(inPart))
			if !charttree.IsPartial(file) {
				a.settings.Places = append(a.settings.Places, p)
			}
		}
	}

	// Some charts prepare their values in the template that Helm renders first.
	slices.SortFunc(a.settings.Places, func(x, y place) int {
		return cmp.Or(cmp.Compare(strings.Count(y.Path, "/"), strings.Count(x.Path, "/")), cmp.Compare(y.Path, x.Path))
	})
	return names.Bytes()
}

// origins maps the path of each hidden template to its upstream name.
func (s settings) origins(adapted fileset.Set) map[string]string {
	origins := map[string]string{}
	for _, file := range charttree.Templates(adapted) {
		dir, rest := charttree.Split(file)
		if name, isUpstream := strings.CutPrefix(rest, templatesDir+upstreamDir); isUpstream {
			origins[file] = charttree.NameOf(dir + templatesDir + name)
		}
	}
	for name, hidden := range s.Templates {
		origins[templatesDir+hidden] = name
	}
	for _, p := range s.Places {
		origins[hide(charttree.FileOf(p.Source))] = p.Source
	}
	return origins
}
