package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Pull fetches the image that a reference names.
type Pull func(reference string) (v1.Image, error)

// An image reference starts with a host, and has a port, a tag or a digest. A mistyped path has none of those.
var (
	imageScheme  = regexp.MustCompile(`^(?:docker|oci|https?)://`)
	hostWithPort = regexp.MustCompile(`^(?:\w[\w.-]*|\[[0-9a-f:]+\]):\d+/.`)
	hostWithTag  = regexp.MustCompile(`^(?:localhost|\w[\w-]*(?:\.[\w-]+)+)/.*[:@][^/]+/?$`)
	hostAlone    = regexp.MustCompile(`^\w[\w-]*(?:\.[\w-]+)*\.[a-z]{2,}/`)
)

// FindTargets returns the bundles and catalogs that arg stands for: a folder or a tree of them, a catalog or template file,
// an OCI layout (DIR, or DIR:NAME for one of its images), or an image reference.
func FindTargets(arg string, pull Pull) ([]Target, error) {
	info, err := os.Stat(arg)
	switch {
	case err == nil && info.IsDir():
		return findInTree(arg)
	case err == nil:
		return findInFile(arg, pull)
	case imageScheme.MatchString(arg):
		return findInRegistry(imageScheme.ReplaceAllString(arg, ""), pull)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}

	dir, image, _ := strings.Cut(strings.TrimPrefix(arg, "oci:"), ":")
	if dir != "" && isLayout(dir) {
		return findInLayout(dir, image)
	}

	first, _, _ := strings.Cut(arg, "/")
	switch {
	case exists(first):
		// It is a path, however much it looks like an image.
	case hostWithPort.MatchString(arg) || hostWithTag.MatchString(arg):
		return findInRegistry(arg, pull)
	case hostAlone.MatchString(arg):
		return nil, fmt.Errorf("%s: no such file or folder; if it is an image, add its tag", arg)
	}
	return nil, fmt.Errorf("%s: no such file or folder", arg)
}

// findInFile takes a file for a catalog, unless it can say what else it is.
func findInFile(path string, pull Pull) ([]Target, error) {
	text, _ := readText(path) // as a catalog, the file reports this itself

	dir := filepath.Dir(path)
	bundleDir := filepath.Join(dir, "..")
	inBundleFolder := realName(dir) == ManifestsDir || realName(dir) == MetadataDir

	switch {
	case isTemplate(text):
		t, err := templateTarget(path, pull)
		if err != nil {
			return nil, err
		}
		return []Target{t}, nil
	case hasBlobs(text):
		// It is a catalog, wherever it lies.
	case inBundleFolder && isBundle(bundleDir):
		return nil, errPartOfBundle(path, bundleDir)
	case csvInside.Match(text):
		return nil, fmt.Errorf("%s is a CSV; name a bundle's folder, with the CSV in its manifests/", path)
	}
	return []Target{catalogFileTarget(filepath.Clean(path))}, nil
}

func errPartOfBundle(path, bundleDir string) error {
	return fmt.Errorf("%s is part of a bundle; name the bundle's own folder, %s", path, bundleDir)
}
