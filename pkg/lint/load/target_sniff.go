package load

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Targets are told apart by pattern and not by parsing, so that a broken file is still found, and reported.
var (
	csvInside       = regexp.MustCompile(`(?m)(?:^|")kind"?\s*:\s*["']?ClusterServiceVersion\b`)
	yamlBlob        = regexp.MustCompile(`(?m)^["']?schema["']?\s*:\s*["']?olm\.(?:package|channel|bundle|deprecations)\b`)
	jsonBlob        = regexp.MustCompile(`"schema"\s*:\s*"olm\.(?:package|channel|bundle|deprecations)"`)
	catalogTemplate = regexp.MustCompile(`(?i)schema["']?\s*:\s*["']?olm\.(?:template\.|semver)`)
)

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func isLayout(dir string) bool { return exists(dir, "oci-layout") }

// isProject reports whether a folder's entries are those of a repository's root.
func isProject(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		name := entry.Name()
		return name == ".git" || name == "Makefile" || name == "go.mod" || strings.HasSuffix(name, "Dockerfile")
	})
}

func isBundle(dir string) bool {
	if exists(dir, MetadataDir, "annotations.yaml") {
		return true
	}

	manifests := filepath.Join(dir, ManifestsDir)
	entries, _ := os.ReadDir(manifests) // most folders have none
	if len(entries) > 0 && exists(dir, MetadataDir) {
		return true
	}

	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		text, _ := readText(filepath.Join(manifests, entry.Name())) // what cannot be read shows no CSV
		return csvInside.Match(text)
	})
}

func isOperatorFolder(dir string) bool {
	underOperators := realName(filepath.Join(dir, "..")) == "operators"
	if !underOperators && !exists(dir, CIFile) {
		return false
	}

	entries, _ := os.ReadDir(dir) // the caller reports a folder that cannot be read
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return IsVersionFolder(entry.Name()) && isBundle(filepath.Join(dir, entry.Name()))
	})
}

func isCatalogFile(path string) bool {
	extension := filepath.Ext(path)
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(extension)) {
		return false
	}

	text, err := readText(path)
	name := strings.TrimSuffix(filepath.Base(path), extension)
	namedAsCatalog := name == "catalog" || name == "index"
	// A catalog that is past the limits must be refused, not passed over.
	if err != nil && namedAsCatalog {
		return true
	}
	return hasBlobs(text) && !matchesNearSchema(catalogTemplate, text)
}

func isTemplate(text []byte) bool {
	return matchesNearSchema(catalogTemplate, text) && !yamlBlob.Match(text)
}

func hasBlobs(text []byte) bool {
	return matchesNearSchema(jsonBlob, text) || matchesNearSchema(yamlBlob, text)
}

// matchesNearSchema tries a pattern only around each "olm.", since it would be slow on the whole of a large file.
func matchesNearSchema(pattern *regexp.Regexp, text []byte) bool {
	const value, before, after = "olm.", 200, 20
	for at := 0; ; at += len(value) {
		next := bytes.Index(text[at:], []byte(value))
		if next < 0 {
			return false
		}
		at += next

		lead := text[max(0, at-before):at]
		key := max(bytes.LastIndex(lead, []byte("schema")), bytes.LastIndex(lead, []byte("Schema")))
		// Two more bytes show whether the key starts its line, after a quote or not.
		if key >= 0 && pattern.Match(text[max(0, at-len(lead)+key-2):min(len(text), at+after)]) {
			return true
		}
	}
}

func readText(path string) ([]byte, error) {
	data, err := readFile(path)
	return yamldoc.UTF8(data), err
}

func readFile(path string) ([]byte, error) {
	return readLimited(os.DirFS(filepath.Dir(path)), filepath.Base(path))
}
