package chart

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/chartvalues"
)

var (
	testHookLine = regexp.MustCompile(`^ +["']?helm\.sh/hook["']?: *["']?test(-success|-failure)?["']?\s*$`)
	definition   = regexp.MustCompile(`\{\{-?\s*define\s`)
	checksValues = regexp.MustCompile(`\{\{[^}]*\b(fail|required|include|template)\b`)
)

func (a *adaptation) leaveOut() error {
	for file, text := range a.files {
		if a.isLeftOut(file, text) {
			a.remove(file)
		}
	}
	return nil
}

// remove takes a file out of the chart. The values that it read are still no mistakes.
func (a *adaptation) remove(file string) {
	text := a.files[file]
	delete(a.files, file)
	if !charttree.IsTemplate(file) || !bytes.Contains(text, []byte("{{")) {
		return
	}

	dir, _ := charttree.Split(file)
	paths := a.settings.LeftOutValues
	for path := range chartvalues.PathsIn(string(text)) {
		for _, part := range a.parts {
			if part.Dir == dir {
				paths = append(paths, strings.Join(append(slices.Clone(part.Scope), path), "."))
			}
		}
	}
	slices.Sort(paths)
	a.settings.LeftOutValues = slices.Compact(paths)
}

// isLeftOut reports whether the operator has no use for a file. The folders crds/ stay, since templates may read them.
func (a *adaptation) isLeftOut(file string, text []byte) bool {
	switch {
	case !charttree.IsTemplate(file):
		return file == ".helmignore"
	case isCRDFile(file, a.cfg):
		return true
	case charttree.IsPartial(file):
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
