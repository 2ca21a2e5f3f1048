// Package upstream lists, downloads, verifies and locks the versions of a Helm chart.
package upstream

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
	"github.com/agones-operator/agones-olm/pkg/version"
)

const lockFormat = 1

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

// Store is a project's vendored copies of one chart.
type Store struct {
	dir   string
	chart config.Chart
	// Locked is in order of version.
	Locked []Locked
}

// OpenStore reads the lock file in the project's charts folder. With none, the store is empty.
func OpenStore(project string, chart config.Chart) (*Store, error) {
	s := &Store{dir: filepath.Join(project, "charts", chart.Name), chart: chart}
	data, err := os.ReadFile(s.lockPath())
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err == nil {
		s.Locked, err = parseLock(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.lockPath(), err)
	}
	return s, nil
}

func parseLock(data []byte) ([]Locked, error) {
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return nil, err
	}
	if format := yamldoc.Get(root, "formatVersion"); format == nil || format.Value != fmt.Sprint(lockFormat) {
		return nil, fmt.Errorf("formatVersion is not %d, the only one that this tool reads: upgrade agones-olm", lockFormat)
	}
	var locked []Locked
	if charts := yamldoc.Get(root, "charts"); charts != nil {
		if err := charts.Decode(&locked); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(locked, compareLocked)
	for i, l := range locked {
		if i > 0 && locked[i-1].Version == l.Version || l.Digest == "" || l.Version.Release != 0 {
			return nil, fmt.Errorf("the entry of %s is repeated, has no digest or names a rebuild", l.Version)
		}
	}
	return locked, nil
}

func compareLocked(a, b Locked) int { return a.Version.Compare(b.Version) }

// Find returns the lock entry of the chart that v is a build of.
func (s *Store) Find(v version.Version) (Locked, bool) {
	i, found := slices.BinarySearchFunc(s.Locked, Locked{Version: v.Upstream()}, compareLocked)
	if !found {
		return Locked{}, false
	}
	return s.Locked[i], true
}

// Unlocked returns the archives in the store's folder that the lock file does not list, and that nothing therefore uses.
func (s *Store) Unlocked() []string {
	var unlocked []string
	entries, _ := os.ReadDir(s.dir) // with no folder there are none
	for _, entry := range entries {
		file := filepath.Join(s.dir, entry.Name())
		if filepath.Ext(file) == ".tgz" && !slices.ContainsFunc(s.Locked, func(l Locked) bool { return s.archivePath(l.Version) == file }) {
			unlocked = append(unlocked, file)
		}
	}
	return unlocked
}

// Files unpacks a vendored chart, after checking it against the lock.
func (s *Store) Files(l Locked) (fileset.Set, error) {
	archive, err := s.Archive(l)
	if err != nil {
		return nil, err
	}
	return unpack(archive)
}

// Archive reads a vendored chart, after checking it against the lock.
func (s *Store) Archive(l Locked) ([]byte, error) {
	archive, err := os.ReadFile(s.archivePath(l.Version))
	if err == nil && digestOf(archive) != l.Digest {
		err = fmt.Errorf("%s does not have the digest in the lock file", s.archivePath(l.Version))
	}
	if err != nil {
		return nil, fmt.Errorf("%w; run \"agones-olm vendor\" to fetch it again", err)
	}
	return archive, nil
}

func (s *Store) writeLock() error {
	slices.SortFunc(s.Locked, compareLocked)
	out := bytes.NewBufferString("# Written by agones-olm vendor.\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(lockFile{lockFormat, s.Locked}), encoder.Close()); err != nil {
		return err
	}
	return fileset.WriteFile(s.lockPath(), out.Bytes())
}

func (s *Store) lockPath() string { return filepath.Join(s.dir, "lock.yaml") }

func (s *Store) archivePath(v version.Version) string {
	return filepath.Join(s.dir, s.chart.Name+"-"+v.String()+".tgz")
}

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
