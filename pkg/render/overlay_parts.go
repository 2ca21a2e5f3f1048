package render

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The overlay's templates that the operator calls.
const (
	prepareTemplate = "overlay.prepare"
	liveTemplate    = "overlay.liveCertificates"
	finishTemplate  = "overlay.finish"
)

var (
	definitionStart = regexp.MustCompile(`\{\{-?\s*define\s+"([^"]*)"`)
	overlayName     = regexp.MustCompile(`"(overlay\.[^"]*)"`)
)

// overlayParts gives for each of the templates above what it needs of the overlay, and for "" what upstream's do.
// Helm parses all that it is given at each run, which takes longer than the run.
func overlayParts(overlay string, upstream map[string][]byte) map[string]string {
	definitions, isSplit := splitDefinitions(overlay)
	entries := []string{"", prepareTemplate, liveTemplate, finishTemplate}

	// Any other name may take the place of one of upstream's.
	shared := slices.DeleteFunc(slices.Sorted(maps.Keys(definitions)), func(name string) bool { return strings.HasPrefix(name, "overlay.") })
	for _, text := range upstream {
		if hasAny(text, []string{`"overlay.`}) {
			shared = append(shared, namesIn(string(text))...)
		}
	}

	parts := map[string]string{}
	for _, entry := range entries {
		if entry != "" && !strings.Contains(overlay, `"`+entry+`"`) {
			continue
		}
		parts[entry] = overlay
		if needed, isComplete := closureOf(append([]string{entry}, shared...), definitions); isSplit && isComplete {
			parts[entry] = needed
		}
	}
	return parts
}

// splitDefinitions fails where something only looks like a definition, as in a comment.
func splitDefinitions(overlay string) (byName map[string]string, isSplit bool) {
	byName = map[string]string{}
	for _, match := range slices.Backward(definitionStart.FindAllStringSubmatchIndex(overlay, -1)) {
		name, text := overlay[match[2]:match[3]], overlay[match[0]:]
		if _, parses := usesIn(OverlayFile, text); !parses || byName[name] != "" {
			return nil, false
		}
		byName[name], overlay = text, overlay[:match[0]]
	}
	_, isSplit = usesIn(OverlayFile, overlay)
	return byName, isSplit
}

// closureOf joins the named definitions and all that they name. It fails on a name that may be part of a computed one.
func closureOf(names []string, definitions map[string]string) (text string, isComplete bool) {
	seen := map[string]bool{"": true}
	var joined strings.Builder
	for i := 0; i < len(names); i++ {
		name := names[i]
		if seen[name] {
			continue
		}
		if definitions[name] == "" {
			return "", false
		}
		seen[name] = true
		joined.WriteString(definitions[name])
		names = append(names, namesIn(definitions[name])...)
	}
	return joined.String(), true
}

func namesIn(text string) []string {
	var names []string
	for _, match := range overlayName.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}
