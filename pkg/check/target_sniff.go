package check

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// Targets are told apart by pattern and not by parsing, so that a broken file is still found, and reported.
var (
	csvInside     = regexp.MustCompile(`(?m)(?:^|")kind"?\s*:\s*["']?ClusterServiceVersion\b`)
	yamlBlob      = regexp.MustCompile(`(?m)^["']?schema["']?\s*:\s*["']?olm\.(?:package|channel|bundle|deprecations)\b`)
	jsonBlob      = regexp.MustCompile(`"schema"\s*:\s*"olm\.(?:package|channel|bundle|deprecations)"`)
	template      = regexp.MustCompile(`(?i)schema"?\s*:\s*["']?olm\.(?:template\.|semver)`)
	versionFolder = regexp.MustCompile(`^v?\d+\.\d+`)
)

func isProject(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return slices.Contains([]string{".git", "Makefile", "go.mod"}, entry.Name()) || strings.HasSuffix(entry.Name(), "Dockerfile")
	})
}

func isBundle(dir string) bool {
	if exists(dir, metadataDir, "annotations.yaml") {
		return true
	}
	entries, _ := os.ReadDir(filepath.Join(dir, manifestsDir)) // most folders have none
	return len(entries) > 0 && exists(dir, metadataDir) || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		text, _ := readText(filepath.Join(dir, manifestsDir, entry.Name()))
		return csvInside.Match(text)
	})
}

func isOperatorFolder(dir string) bool {
	if !exists(dir, ciFile) && realName(filepath.Join(dir, "..")) != "operators" {
		return false
	}
	entries, _ := os.ReadDir(dir) // the caller reports a folder that cannot be read
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return versionFolder.MatchString(entry.Name()) && isBundle(filepath.Join(dir, entry.Name()))
	})
}

func holdsBlobs(path string) bool {
	extension := filepath.Ext(path)
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(extension)) {
		return false
	}
	text, err := readText(path)
	// A catalog that is past the limits must be refused, not passed over.
	if name := strings.TrimSuffix(filepath.Base(path), extension); err != nil && (name == "catalog" || name == "index") {
		return true
	}
	return hasBlobs(text) && !template.Match(text)
}

func hasBlobs(text []byte) bool {
	return bytes.Contains(text, []byte("olm.")) && (jsonBlob.Match(text) || yamlBlob.Match(text))
}

func readText(path string) ([]byte, error) {
	data, err := readFile(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	return yamldoc.UTF8(data), err
}
