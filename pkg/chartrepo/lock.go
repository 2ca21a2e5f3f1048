package chartrepo

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Locked is one vendored version.
type Locked struct {
	Version version.Version `yaml:"version"`
	URL     string          `yaml:"url"`
	Digest  string          `yaml:"digest"`
	// Date is when upstream published it. Nothing that we generate depends on a clock.
	Date time.Time `yaml:"date"`
}

type lockFile struct {
	FormatVersion int      `yaml:"formatVersion"`
	Charts        []Locked `yaml:"charts"`
}

var (
	lockFormat   = yamldoc.Format{Name: "the lock file", Version: 1, Type: reflect.TypeFor[lockFile]()}
	sha256Digest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

// parseLock returns the entries in order of version.
func parseLock(data []byte) ([]Locked, error) {
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(lockFormat.RequireVersion(root), lockFormat.Conform(root)); err != nil {
		return nil, err
	}

	var lock lockFile
	if err := root.Decode(&lock); err != nil {
		return nil, err
	}
	charts := yamldoc.Get(root, "charts")
	if charts == nil {
		return nil, errors.New(`charts is missing: restore the file, or delete it and run "agones-olm vendor"`)
	}

	seen := map[version.Version]bool{}
	for i, entry := range lock.Charts {
		if err := checkLockEntry(entry, charts.Content[i], i, seen[entry.Version]); err != nil {
			return nil, err
		}
		seen[entry.Version] = true
	}
	slices.SortFunc(lock.Charts, compareLocked)
	return lock.Charts, nil
}

func checkLockEntry(entry Locked, node *yaml.Node, position int, repeated bool) error {
	problem := func(key, format string, args ...any) error {
		return fmt.Errorf("line %d: charts[%d].%s%s", yamldoc.Line(node, key), position, key, fmt.Sprintf(format, args...))
	}

	// The node is asked because a zero version or date is a valid one.
	for _, key := range []string{"version", "url", "digest", "date"} {
		value := yamldoc.Get(node, key)
		if value == nil || value.Tag == "!!null" || value.Value == "" {
			return problem(key, " is missing")
		}
	}

	switch {
	case entry.Version.Release != 0:
		return problem("version", ": %s is a rebuild, which belongs in the config's catalog.rebuilds", entry.Version)
	case repeated:
		return problem("version", ": %s is listed twice", entry.Version)
	case !sha256Digest.MatchString(entry.Digest):
		return problem("digest", ": %q is not sha256: and 64 lower-case hex digits", entry.Digest)
	}
	return nil
}

func marshalLock(entries []Locked) ([]byte, error) {
	out := bytes.NewBufferString("# Written by agones-olm vendor.\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(lockFile{FormatVersion: lockFormat.Version, Charts: entries}); err != nil {
		return nil, err
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func compareLocked(a, b Locked) int { return a.Version.Compare(b.Version) }
