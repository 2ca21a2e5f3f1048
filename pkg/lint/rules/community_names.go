package rules

import (
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

// csvPrefix is the operator's name as the community pipeline finds it in the name of a CSV.
func csvPrefix(v SubmittedVersion) string {
	prefix, _, _ := strings.Cut(v.Name, ".")
	return prefix
}

func packageOf(v SubmittedVersion) string { return v.pkg }

// checkLoneOperatorName leaves a bundle in an operator's folder to checkOperatorName.
func checkLoneOperatorName(b *load.Bundle) []finding.Finding {
	if b.Operator != nil {
		return nil
	}
	return nameFaults(SubmittedVersionOf(b), finding.Error)
}

// checkOperatorName is lenient once an operator has history, which cannot be changed.
func checkOperatorName(s *Submission) []finding.Finding {
	if s.added < 0 {
		return nil
	}
	added := s.versions[s.added]
	others := slices.Delete(slices.Clone(s.versions), s.added, s.added+1)

	severity := finding.Error
	if len(others) > 0 {
		severity = finding.Warning
	}

	found := nameFaults(added, severity)
	if added.pkg != "" && added.pkg != s.Folder {
		found = append(found, added.packageAt.Reportf(severity, "the package is %q, but the operator's folder is %q", added.pkg, s.Folder))
	}

	compare := func(at finding.Place, what string, nameOf func(SubmittedVersion) string) {
		names := distinctNames(others, nameOf)
		switch {
		case len(names) > 1:
			found = append(found, at.Warnf("the other bundles differ in %s: %s", what, strings.Join(names, ", ")))
		case len(names) == 1 && names[0] != nameOf(added):
			found = append(found, at.Errorf("%s is %q here, but %q in the other bundles", what, nameOf(added), names[0]))
		}
	}
	compare(added.packageAt, "the package", packageOf)
	compare(added.nameAt, "the start of the CSV's name", csvPrefix)
	return found
}

func nameFaults(v SubmittedVersion, severity finding.Severity) []finding.Finding {
	if v.pkg == "" {
		return []finding.Finding{v.packageAt.Errorf("the annotations name no package")}
	}
	if prefix := csvPrefix(v); prefix != v.pkg {
		return []finding.Finding{v.nameAt.Reportf(severity, "the CSV's name starts with %q, but the package is %q", prefix, v.pkg)}
	}
	return nil
}

func distinctNames(versions []SubmittedVersion, nameOf func(SubmittedVersion) string) []string {
	var names []string
	for _, v := range versions {
		names = append(names, nameOf(v))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func checkNameUnique(s *Submission) []finding.Finding {
	var found []finding.Finding
	for _, v := range s.versions {
		if oldest := s.versions[0]; csvPrefix(v) != csvPrefix(oldest) {
			const message = "the CSV's name starts with %q, but that of %s with %q"
			found = append(found, v.nameAt.Errorf(message, csvPrefix(v), oldest.folder, csvPrefix(oldest)))
		}
	}
	return found
}

func checkVersionFolder(b *load.Bundle) []finding.Finding {
	// On its own, a bundle is usually in a folder named bundle, and will be given its place later.
	inPlace := b.Operator != nil || load.IsVersionFolder(b.Folder)
	version := b.CSVFile.Text("spec", "version")
	if !inPlace || b.Folder == version {
		return nil
	}
	return []finding.Finding{b.At("spec.version").Errorf("the version is %s, but the bundle's folder is %s", version, b.Folder)}
}
