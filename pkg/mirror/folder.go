package mirror

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/sign"
)

// besideSuffix ends the name of a file whose own name is taken by a user's. kubectl passes over such a file.
const besideSuffix = ".new"

// Folder is where the files for a cluster go. It remembers which of them a run has written, and changes no other.
type Folder struct {
	dir, ledgerFile string
	ledger          ledger
}

// ledger is what a run notes for the next.
type ledger struct {
	// Key is the public key that Destination's source was verified with.
	Destination string `json:"destination"`
	Key         string `json:"key,omitempty"`
	// Files has the digest of each file as it was written.
	Files map[string]digest.Digest `json:"files"`
}

// OpenFolder reads what the last run for a package has noted. The folder need not exist.
func OpenFolder(dir, pkg string) (*Folder, error) {
	f := &Folder{dir: dir, ledgerFile: filepath.Join(dir, "."+pkg+".mirror")}
	data, err := bounded.ReadFile(f.ledgerFile, bounded.Settings)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &f.ledger)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the list of the files that mirror has written, %s: %w", f.ledgerFile, err)
	}

	maps.DeleteFunc(f.ledger.Files, func(name string, _ digest.Digest) bool { return !filepath.IsLocal(name) })
	return f, nil
}

// Key returns the request's key, or else the one that the last run to the same destination had. It may be nil.
func (f *Folder) Key(r Request) (*sign.PublicKey, error) {
	if r.Key != nil || f.ledger.Key == "" || f.ledger.Destination != r.Destination.String() {
		return r.Key, nil
	}
	key, err := sign.ParsePublicKey([]byte(f.ledger.Key))
	if err != nil {
		return nil, fmt.Errorf("the key in %s: %w", f.ledgerFile, err)
	}
	return key, nil
}

// Write makes the folder hold the files, and none that only an earlier run needed. It returns their paths.
// A file that a user has made or changed stays, and the new one goes beside it.
func (f *Folder) Write(r Request, files fileset.Set) (written, warnings []string, err error) {
	placed := fileset.Set{}
	for _, name := range files.Names() {
		data := files[name]
		if !f.mayWrite(name, data) {
			warnings = append(warnings, fmt.Sprintf("%s may be yours, so it stays as it is. Compare it with %[1]s%s, or delete it to have mirror keep it up to date.",
				f.path(name), besideSuffix))
			name += besideSuffix
		}
		if !f.mayWrite(name, data) {
			return nil, nil, fmt.Errorf("%s is yours too, so no file was written: move it, or give another --cluster-files", f.path(name))
		}
		placed[name] = data
		written = append(written, f.path(name))
	}

	if r.DryRun {
		return written, warnings, nil
	}
	return written, warnings, f.replace(r, placed)
}

func (f *Folder) replace(r Request, files fileset.Set) error {
	next := ledger{Destination: r.Destination.String(), Files: map[string]digest.Digest{}}
	if r.Key != nil {
		next.Key = string(r.Key.PEM())
	}

	for _, name := range files.Names() {
		if err := fileset.WriteFile(f.path(name), files[name]); err != nil {
			return err
		}
		next.Files[name] = digest.FromBytes(files[name])
	}
	for name, written := range f.ledger.Files {
		if _, needed := files[name]; !needed && f.holds(name, written) {
			if err := os.Remove(f.path(name)); err != nil {
				return err
			}
		}
	}

	data, err := json.MarshalIndent(next, "", "  ")
	if err != nil {
		return err
	}
	return fileset.WriteFile(f.ledgerFile, append(data, '\n'))
}

// mayWrite also takes a file that has the new text already, as one has after a run that was killed.
func (f *Folder) mayWrite(name string, data []byte) bool {
	_, err := os.Lstat(f.path(name))
	return errors.Is(err, fs.ErrNotExist) || f.holds(name, f.ledger.Files[name], digest.FromBytes(data))
}

// holds reports whether a file has any of the digests. A link is never ours.
func (f *Folder) holds(name string, digests ...digest.Digest) bool {
	if info, err := os.Lstat(f.path(name)); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, err := bounded.ReadFile(f.path(name), bounded.Settings)
	return err == nil && slices.Contains(digests, digest.FromBytes(data))
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }
