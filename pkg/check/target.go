package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Target is one thing to check, found by Find.
type Target struct {
	name string
	kind targetKind
	// open is put off until the target's turn, so that many images are not in memory at once.
	open func() (fs.FS, error)
	// only narrows the folder: to the file that is the catalog, or to one bundle of an operator's folder.
	only string
	// folder is the real name of the folder that open gives, which name may hide behind "." or "..".
	folder string
	// labels are those of the image, if the target is one.
	labels map[string]string
}

type targetKind int

const (
	bundleTarget targetKind = iota
	catalogTarget
	// operatorTarget is a folder of a community repository, with ci.yaml and a bundle for each version.
	operatorTarget
)

// Pull fetches the image that a reference names.
type Pull func(reference string) (v1.Image, error)

var (
	imageScheme = regexp.MustCompile(`^(?:docker|oci|https?)://`)
	// imageReference starts with a host, and has a port, a tag or a digest. A mistyped path has none of those.
	imageReference = regexp.MustCompile(`^(?:(?:\w[\w.-]*|\[[0-9a-f:]+\]):\d+/.|(?:localhost|\w[\w-]*(?:\.[\w-]+)+)/.*[:@][^/]+/?$)`)
	hostFirst      = regexp.MustCompile(`^\w[\w-]*(?:\.[\w-]+)*\.[a-z]{2,}/`)
)

// Find returns the bundles and catalogs that arg stands for: a folder or a tree of them, a catalog file,
// an OCI layout (DIR, or DIR:NAME for one of its images), or an image reference.
func Find(arg string, pull Pull) ([]Target, error) {
	info, err := os.Stat(arg)
	switch {
	case err == nil && info.IsDir():
		return findInTree(arg)
	case err == nil:
		return findInFile(arg)
	case imageScheme.MatchString(arg):
		return findInRegistry(strings.TrimSuffix(imageScheme.ReplaceAllString(arg, ""), "/"), pull)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	if dir, image, _ := strings.Cut(strings.TrimPrefix(arg, "oci:"), ":"); dir != "" && isLayout(dir) {
		return findInLayout(dir, image)
	}
	if first, _, _ := strings.Cut(arg, "/"); !exists(first) {
		if imageReference.MatchString(arg) {
			return findInRegistry(strings.TrimSuffix(arg, "/"), pull)
		}
		if hostFirst.MatchString(arg) {
			return nil, fmt.Errorf("%s: no such file or folder; if it is an image, add its tag", arg)
		}
	}
	return nil, fmt.Errorf("%s: no such file or folder", arg)
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// Targets checks them all, and compares the catalogs with the bundles.
func (c *Checker) Targets(ctx context.Context, targets []Target) (Report, error) {
	var bundles, catalogs []Target
	for i, t := range targets {
		switch {
		case slices.ContainsFunc(targets[:i], func(other Target) bool { return other.name == t.name && other.only == t.only }):
		case t.kind == catalogTarget:
			catalogs = append(catalogs, t)
		default:
			bundles = append(bundles, t)
		}
	}
	if len(c.against) > 0 && len(catalogs) == 0 {
		return Report{}, fmt.Errorf("there is no catalog among the targets to compare with %s", c.against[0].name)
	}
	reports := inParallel(bundles, func(t Target) Report {
		if ctx.Err() != nil {
			return Report{}
		}
		return c.checkBundlesOf(t)
	})
	all := Merge(reports...)
	for _, t := range catalogs {
		if ctx.Err() == nil {
			cat := t.loadCatalog()
			cat.amongOthers = len(catalogs) > 1
			all = Merge(all, c.checkCatalog(cat, reports))
		}
	}
	return all, ctx.Err()
}

func (c *Checker) checkBundlesOf(t Target) Report {
	fsys, err := t.open()
	switch {
	case err != nil:
		return c.checkBundle(&bundle{name: t.name, unreadable: []Finding{t.unopened(err)}})
	case t.kind == operatorTarget:
		return c.checkSubmission(loadSubmission(t.name, t.folder, fsys), t.only)
	}
	b := loadBundle(t.name, fsys)
	b.folder, b.labels = t.folder, t.labels
	return c.checkBundle(b)
}

func (t Target) loadCatalog() *catalog {
	fsys, err := t.open()
	switch {
	case err != nil:
		return &catalog{name: t.name, unreadable: []Finding{t.unopened(err)}}
	case t.only != "":
		return loadCatalogFiles(t.name, fsys, []string{t.only}, func(string) string { return t.name })
	}
	return loadCatalog(t.name, fsys)
}

func (t Target) unopened(err error) Finding {
	return place{file: t.name}.errorf("cannot unpack the image: %v", err).remedy("Try again, or rebuild the image.")
}
