// Package fileset holds a small tree of files in memory, and puts it on disk whole or not at all.
package fileset

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing/fstest"
)

// Set maps slash-separated relative paths to contents.
type Set map[string][]byte

// Names returns the paths in order.
func (s Set) Names() []string { return slices.Sorted(maps.Keys(s)) }

// FS returns a read-only view of s.
func (s Set) FS() fs.FS {
	view := make(fstest.MapFS, len(s))
	for name, data := range s {
		view[name] = &fstest.MapFile{Data: data, Mode: 0o644}
	}
	return view
}

// Under returns s moved into the folder dir.
func (s Set) Under(dir string) Set {
	moved := make(Set, len(s))
	for name, data := range s {
		moved[path.Join(dir, name)] = data
	}
	return moved
}

// Sub returns the files inside the folder dir, named relative to it.
func (s Set) Sub(dir string) Set {
	inside := Set{}
	for name, data := range s {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			inside[rest] = data
		}
	}
	return inside
}

// Digest identifies the names and contents of s, in hexadecimal.
func (s Set) Digest() string {
	sum := sha256.New()
	for _, name := range s.Names() {
		sum.Write(fmt.Appendf(nil, "%q %d\n", name, len(s[name])))
		sum.Write(s[name])
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Changes lists the paths that only one of the sets has, or that they fill differently.
func (s Set) Changes(other Set) []string {
	var changed []string
	for name, data := range s {
		if theirs, ok := other[name]; !ok || !bytes.Equal(data, theirs) {
			changed = append(changed, name)
		}
	}
	for name := range other {
		if _, ok := s[name]; !ok {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

// Read loads every file of fsys.
func Read(fsys fs.FS) (Set, error) {
	s := Set{}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		s[name], err = fs.ReadFile(fsys, name)
		return err
	})
	return s, err
}

// ReadDir loads a folder. One that does not exist is empty.
func ReadDir(dir string) (Set, error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return Set{}, nil
	}
	s, err := Read(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", dir, err)
	}
	return s, nil
}
