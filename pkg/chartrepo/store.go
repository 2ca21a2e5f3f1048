// Package chartrepo lists, downloads, verifies and locks the versions of a Helm chart.
package chartrepo

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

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
	data, err := bounded.ReadFile(s.lockPath(), bounded.Settings)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err != nil {
		return nil, err
	}

	s.Locked, err = parseLock(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.lockPath(), err)
	}
	return s, nil
}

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
	listed := map[string]bool{}
	for _, l := range s.Locked {
		listed[s.archivePath(l.Version)] = true
	}

	var unlocked []string
	entries, _ := os.ReadDir(s.dir) // with no folder there are none
	for _, entry := range entries {
		file := filepath.Join(s.dir, entry.Name())
		if filepath.Ext(file) == ".tgz" && !listed[file] {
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
	const remedy = `run "agones-olm vendor" to fetch it again`
	file := s.archivePath(l.Version)
	archive, err := bounded.ReadFile(file, maxArchive)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, remedy)
	}
	if digestOf(archive) != l.Digest {
		return nil, fmt.Errorf("%s does not have the digest in the lock file; %s", file, remedy)
	}
	return archive, nil
}

func (s *Store) writeLock() error {
	slices.SortFunc(s.Locked, compareLocked)
	data, err := marshalLock(s.Locked)
	if err != nil {
		return err
	}
	if len(data) > bounded.Settings {
		return fmt.Errorf("%s would pass the limit of %d MiB: vendor fewer versions", s.lockPath(), bounded.Settings>>20)
	}
	return fileset.WriteFile(s.lockPath(), data)
}

func (s *Store) lockPath() string { return filepath.Join(s.dir, "lock.yaml") }

func (s *Store) archivePath(v version.Version) string {
	return filepath.Join(s.dir, s.chart.Name+"-"+v.String()+".tgz")
}

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
