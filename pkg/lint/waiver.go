package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/rules"
)

// Waiver sets aside findings of one rule.
type Waiver struct {
	Rule, Reason string
	// File and Object narrow the waiver, and may have the wildcards of path.Match. File is the end of the path of a file
	// or folder. Object is KIND/NAME: a finding's own Object, or one that its message names.
	File, Object string
}

func (w Waiver) check() error {
	all := rules.All()
	i := slices.IndexFunc(all, func(r rules.Rule) bool { return r.Name == w.Rule })
	_, fileErr := path.Match(w.File, "")
	_, objectErr := path.Match(w.Object, "")

	switch {
	case i < 0:
		return fmt.Errorf("cannot waive %q: there is no such rule%s", w.Rule, finding.Suggest(w.Rule, ruleNames()))
	case all[i].Gate:
		return fmt.Errorf("cannot waive %s: the other rules depend on it", w.Rule)
	case strings.TrimSpace(w.Reason) == "":
		return fmt.Errorf("cannot waive %s without a reason", w.Rule)
	case fileErr != nil || objectErr != nil:
		return fmt.Errorf("cannot waive %s for %s: that is not a valid pattern", w.Rule, w.scope())
	case w.Object != "" && !strings.Contains(w.Object, "/"):
		return fmt.Errorf("cannot waive %s for the object %q: write KIND/NAME", w.Rule, w.Object)
	}
	return nil
}

// scope is empty for a waiver of the whole rule.
func (w Waiver) scope() string {
	if w.Object != "" && w.File != "" {
		return w.Object + " in " + w.File
	}
	return w.Object + w.File
}

// waive returns the findings that none of the waivers covers, and how many each did cover.
func waive(waivers []Waiver, found []finding.Finding) (left []finding.Finding, waived []waiverCount) {
	for _, w := range waivers {
		before := len(found)
		found = slices.DeleteFunc(found, w.covers)
		waived = append(waived, waiverCount{Scope: w.scope(), Reason: w.Reason, Count: before - len(found)})
	}
	return found, waived
}

func (w Waiver) covers(f finding.Finding) bool {
	inFile := w.File == "" || pathHas(f.File, w.File)
	aboutObject := w.Object == "" || isAbout(f, w.Object)
	return inFile && aboutObject
}

// pathHas reports whether a pattern matches the end of a file's path, or of the path of a folder above it.
// The start is left open, because that depends on the working folder, and holds the version.
func pathHas(file, pattern string) bool {
	pattern = strings.TrimPrefix(path.Clean(strings.ReplaceAll(pattern, `\`, "/")), "/")
	names := strings.Split(file, "/")
	length := strings.Count(pattern, "/") + 1

	for start := 0; start+length <= len(names); start++ {
		if matches(pattern, strings.Join(names[start:start+length], "/")) {
			return true
		}
	}
	return false
}

// isAbout reports whether a finding lies in an object, or else names it as messages do: "Service metrics".
func isAbout(f finding.Finding, pattern string) bool {
	if matches(pattern, f.Object) {
		return true
	}

	words := strings.Fields(f.Message)
	for i := 1; i < len(words); i++ {
		name := strings.TrimRight(words[i], ",:;")
		if matches(pattern, words[i-1]+"/"+name) {
			return true
		}
	}
	return false
}

func matches(pattern, text string) bool {
	matched, _ := path.Match(pattern, text) // check has refused a bad pattern
	return matched
}
