package check

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

const ciFile = "ci.yaml"

// submission is an operator's folder in a community repository: ci.yaml, and a bundle for each version.
type submission struct {
	name, folder string
	fsys         fs.FS
	// ci is nil if the folder has none.
	ci *settings[ciConfig]
	// versions are the bundles that could be read, oldest first. submitted is the one being added.
	versions  []submitted
	submitted int
}

// submitted is what the rules that compare bundles need of each.
type submitted struct {
	summary
	folder, openShift             string
	channels                      []string
	nameAt, replacesAt, packageAt place
}

func (s *submission) origin() place {
	if s.ci != nil {
		return s.ci.at("")
	}
	return place{file: s.name}
}

func (s *submission) supports(rule) bool { return true }

func (s *submission) usesFBC() bool { return s.ci != nil && s.ci.value.FBC.Enabled }

// Submission checks an operator's folder of a community repository, operators/PACKAGE, and every bundle in it.
// name must end in the folder's own name. The community suite runs only if it is selected.
func (c *Checker) Submission(name string, fsys fs.FS) Report {
	return c.checkSubmission(loadSubmission(name, path.Base(name), fsys), "")
}

func loadSubmission(name, folder string, fsys fs.FS) *submission {
	return &submission{name: name, folder: folder, fsys: fsys, ci: loadSettings[ciConfig](fsys, name, ciFile)}
}

// checkSubmission reports on one bundle's folder, or on all if only is empty.
func (c *Checker) checkSubmission(s *submission, only string) Report {
	folders := s.bundleFolders()
	if only != "" && !c.wants(s) {
		folders = []string{only}
	}
	if len(folders) == 0 {
		return c.checkBundle(&bundle{name: s.name, unreadable: []Finding{place{file: s.name}.errorf("the folder holds no bundle").
			remedy("Add a folder for each version, with manifests/ and metadata/.")}})
	}
	type checked struct {
		Report
		versions []submitted
	}
	var reports []Report
	for _, each := range inParallel(folders, func(folder string) (result checked) {
		fsys, _ := fs.Sub(s.fsys, folder) // the name came from the folder's listing
		b := loadBundle(shown(s.name, folder), fsys)
		if b.submission = s; only == "" || only == folder {
			result.Report = c.checkBundle(b)
		}
		if b.csv != nil {
			result.versions = []submitted{submit(b)}
		}
		return result
	}) {
		reports, s.versions = append(reports, each.Report), append(s.versions, each.versions...)
	}
	slices.SortStableFunc(s.versions, func(a, b submitted) int { return a.Compare(b.Entry) })
	if s.submitted = slices.IndexFunc(s.versions, func(v submitted) bool { return v.folder == only }); only == "" {
		s.submitted = len(s.versions) - 1
	}
	return Merge(append(reports, c.run(s))...)
}

func (s *submission) bundleFolders() []string {
	entries, _ := fs.ReadDir(s.fsys, ".") // without any, the caller reports that there is no bundle
	var folders []string
	for _, entry := range entries {
		if slices.ContainsFunc([]string{manifestsDir, metadataDir}, func(dir string) bool {
			_, err := fs.Stat(s.fsys, path.Join(entry.Name(), dir))
			return err == nil
		}) {
			folders = append(folders, entry.Name())
		}
	}
	return folders
}

func submit(b *bundle) submitted {
	v := submitted{
		summary: summarize(b), folder: b.folder, openShift: b.annotations[openShiftKey],
		nameAt: b.at("metadata.name"), replacesAt: b.at("spec.replaces"), packageAt: b.annotationAt(packageKey),
	}
	v.SkipRange = b.csv.Annotations[v1alpha1.SkipRangeAnnotationKey]
	for name := range strings.SplitSeq(b.annotations[channelsKey], ",") {
		v.channels = append(v.channels, strings.TrimSpace(name))
	}
	return v
}

// namePrefix is the operator's name as the community pipeline finds it in the name of a CSV.
func namePrefix(csvName string) string {
	prefix, _, _ := strings.Cut(csvName, ".")
	return prefix
}
