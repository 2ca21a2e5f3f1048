package render

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
)

// Templates paste values into YAML, so a value with line breaks can end its object and begin another.

const lineBreaks = "\n\r\u0085\u2028\u2029"

// mayBeginObject finds the end of a document, or a kind, which an escape could hide.
var mayBeginObject = regexp.MustCompile(`---|kind["']?\s*:|\\`)

// suspect is a value, or a key, whose line breaks could add an object.
type suspect struct{ path, text string }

// refuseAddedObjects renders with one word in place of each suspect, and compares. A value that a template gives lines of
// its own, as it does with extraObjects, is meant to be YAML.
func (r *renderer) refuseAddedObjects(current *pass) error {
	suspects := suspectsIn("", r.in.Values)
	if len(suspects) == 0 {
		return nil
	}

	files := r.filesWithout(suspects)
	pasted := slices.DeleteFunc(suspects, func(s suspect) bool { return !isOnlyWithinLines(s.word(), files) })
	if len(pasted) == 0 {
		return nil
	}
	files = r.filesWithout(pasted)

	for _, file := range slices.Sorted(maps.Keys(files)) {
		cause := slices.IndexFunc(pasted, func(s suspect) bool { return strings.Contains(files[file], s.word()) })
		plain, err := r.objectsOf(map[string]string{file: files[file]})
		if cause < 0 || err != nil {
			continue
		}

		// The real file has been parsed before.
		actual, _ := r.objectsOf(map[string]string{file: current.files[file]})
		if !slices.EqualFunc(plain, actual, func(a, b Object) bool { return a.GetKind() == b.GetKind() }) {
			return fmt.Errorf("the line breaks in %s would change which objects %s renders. Write it on one line", pasted[cause].path, templateName(file))
		}
	}
	return nil
}

func suspectsIn(path string, value any) []suspect {
	var found []suspect
	switch value := value.(type) {
	case string:
		if strings.ContainsAny(value, lineBreaks) && mayBeginObject.MatchString(value) {
			found = append(found, suspect{path, value})
		}
	case []any:
		for i, item := range value {
			found = append(found, suspectsIn(fmt.Sprintf("%s[%d]", path, i), item)...)
		}
	case map[string]any:
		for _, key := range sortedKeys(value) {
			found = append(found, suspectsIn("a key of "+path, key)...)
			found = append(found, suspectsIn(strings.TrimPrefix(path+"."+key, "."), value[key])...)
		}
	}
	return found
}

// word is short, so that it outlives a template's trunc.
func (s suspect) word() string { return "v" + digest(s.text)[:12] }

// filesWithout gives nothing if the chart refuses the words, which it does only if it reads more than text in those values.
func (r *renderer) filesWithout(suspects []suspect) map[string]string {
	words := map[string]string{}
	for _, s := range suspects {
		words[s.text] = s.word()
	}

	own := r.top
	defer func() { r.top = own }()
	r.top = maps.Clone(own)
	r.top["Values"] = common.Values(replaceTexts(valuesOf(own), words).(map[string]any))

	defer r.beginTrial()()
	p, err := r.runTemplates(maps.Clone(r.state))
	if err != nil {
		return nil
	}
	return p.files
}

// replaceTexts copies a tree, with a word for each key or text that has one.
func replaceTexts(value any, words map[string]string) any {
	switch value := value.(type) {
	case string:
		return cmp.Or(words[value], value)
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = replaceTexts(item, words)
		}
		return copied
	case map[string]any, common.Values:
		copied := map[string]any{}
		for key, child := range asDict(value) {
			copied[replaceTexts(key, words).(string)] = replaceTexts(child, words)
		}
		return copied
	}
	return value
}

// isOnlyWithinLines reports whether the word is written, and never as a line of its own.
func isOnlyWithinLines(word string, files map[string]string) bool {
	found := false
	for _, text := range files {
		for line := range strings.Lines(text) {
			if strings.TrimSpace(line) == word {
				return false
			}
			found = found || strings.Contains(line, word)
		}
	}
	return found
}
