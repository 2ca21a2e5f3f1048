package rules

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

func checkReadAsWritten(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, f := range b.Manifests {
		found = append(found, manifestReadings(f)...)
	}
	for _, f := range b.MetadataFiles {
		found = append(found, metadataReadings(b, f)...)
	}
	return slices.Concat(found, versionReading(b), skipRangeReading(b))
}

func manifestReadings(f *load.File) []finding.Finding {
	found := slices.Clone(f.Mistyped)
	for _, n := range f.Notes {
		switch n.Quirk {
		case yamldoc.BareText:
			found = append(found, f.BareText(n, "OLM"))
		case yamldoc.BareKey:
			found = append(found, f.Doubt(n))
		}
	}
	return found
}

func metadataReadings(b *load.Bundle, f *load.File) []finding.Finding {
	var found []finding.Finding
	// Where the annotations are lost, bundle-load says why.
	isOptional := b.AnnotationsFile != nil && b.AnnotationsFile != f
	if isOptional && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(f.Path)) {
		for _, fault := range slices.Concat(f.Unreadable, f.Misread) {
			fault.Message = "opm ignores this file, so the operator installs without " + contentOf(f) + ": " + fault.Message
			found = append(found, fault.WithImpact(finding.Advice))
		}
	}

	for _, n := range f.Notes {
		// opm turns these back into text, but from the value, not the spelling.
		if n.Quirk == yamldoc.BareText && n.Read != n.Text {
			changed := f.Doubt(n)
			changed.Severity = finding.Error
			found = append(found, changed.WithImpact(finding.Advice))
		}
	}
	return finding.DefaultRemedy("Correct the file's YAML.", found)
}

// contentOf guesses what a file of metadata/ that cannot be read was meant to give.
func contentOf(f *load.File) string {
	for _, key := range []string{"dependencies", "properties"} {
		if strings.Contains(f.Path, key) || bytes.Contains(f.Data, []byte(key)) {
			return "its " + key
		}
	}
	return "what it holds"
}

func versionReading(b *load.Bundle) []finding.Finding {
	written := b.CSVFile.Text("spec", "version")
	read := b.CSV.Spec.Version.String()
	if written == "" || written == read {
		return nil
	}

	const message = "operator-sdk reads the version %q as %s, but opm puts it in the catalog as it is, where it is invalid"
	return []finding.Finding{b.At("spec.version").Errorf(message, written, read).WithRemedy("Write %s.", read)}
}

func skipRangeReading(b *load.Bundle) []finding.Finding {
	skipRange := b.CSV.Annotations[v1alpha1.SkipRangeAnnotationKey]
	if skipRange == "" {
		return nil
	}
	_, err := semver.ParseRange(skipRange)
	if err == nil {
		return nil
	}

	at := b.At("metadata.annotations[%s]", v1alpha1.SkipRangeAnnotationKey)
	return []finding.Finding{at.Errorf("OLM cannot read the skipRange %q: %v", skipRange, err).WithRemedy(RangeRemedy)}
}

// strayRanges finds a skipRange under another key, or in another place, than the one that is read.
func strayRanges(b *load.Bundle) []finding.Finding {
	const key = v1alpha1.SkipRangeAnnotationKey
	if b.CSV.Annotations[key] != "" {
		return nil
	}

	var found []finding.Finding
	look := func(values map[string]string, at func(string) finding.Place) {
		for written := range values {
			folded := strings.ToLower(written)
			if strings.HasSuffix(folded, "skiprange") || text.Distance(folded, strings.ToLower(key)) <= 2 {
				found = append(found, at(written).Warnf("%q adds no edge: only the CSV's annotation %s does", written, key).
					WithRemedy("Write %s under the CSV's metadata.annotations.", key))
			}
		}
	}
	look(b.CSV.Annotations, func(written string) finding.Place { return b.At("metadata.annotations[%s]", written) })
	look(b.Annotations, b.AnnotationAt)
	return found
}

func checkKnownFields(b *load.Bundle) []finding.Finding {
	found := strayRanges(b)
	for _, f := range b.Files() {
		// Generated files repeat one mistake many times over.
		reported := map[string]bool{}
		for _, n := range f.Notes {
			newlyUnknown := n.Quirk == yamldoc.UnknownKey && !reported[n.Text]
			if newlyUnknown || n.Quirk == yamldoc.RepeatedKey {
				found = append(found, f.Doubt(n))
				reported[n.Text] = true
			}
		}
	}
	return found
}
