package chartrepo

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// ErrNoMatch says that the repository has no version in the range.
var ErrNoMatch = errors.New("no chart version matches")

// Outcome is what became of one version in the range.
type Outcome struct {
	Version version.Version
	// Fetched is false for a version that was there already.
	Fetched bool
	// FirstSeenDigest is set when this run locked the version although upstream gave no digest to check it against.
	// Later downloads must match it.
	FirstSeenDigest string
	// Err says why the version was refused.
	Err error
}

// Result is what one run of Vendor did.
type Result struct {
	Outcomes []Outcome
	// Listed holds every version in the index, in range or not.
	Listed []version.Version
	// Ignored says why each index entry without a usable version was passed over.
	Ignored []string
}

// Vendor fetches the versions in the range that the store lacks. One refused version does not stop the others.
func (s *Store) Vendor(ctx context.Context, repo *Repository, versions version.Range) (Result, error) {
	offered, err := repo.source.list(ctx, s.chart.Name)
	if err != nil {
		return Result{}, err
	}

	result := Result{Ignored: offered.ignored}
	var wanted []listing
	for _, l := range offered.listings {
		result.Listed = append(result.Listed, l.version)
		if versions.Contains(l.version) {
			wanted = append(wanted, l)
		}
	}
	if len(wanted) == 0 {
		return result, fmt.Errorf("%w %q in %s", ErrNoMatch, versions, repo)
	}

	outcomes, added := s.vendorAll(ctx, repo.source, wanted)
	result.Outcomes = outcomes
	if len(added) > 0 {
		s.Locked = append(s.Locked, added...)
		err = s.writeLock()
	}
	return result, errors.Join(err, ctx.Err())
}

// vendorAll also returns the lock entries of the versions that are new to the store.
func (s *Store) vendorAll(ctx context.Context, from source, listings []listing) (outcomes []Outcome, added []Locked) {
	const downloads = 8
	var group errgroup.Group
	group.SetLimit(downloads)

	outcomes = make([]Outcome, len(listings))
	entries := make([]*Locked, len(listings))
	for i, l := range listings {
		group.Go(func() error {
			outcomes[i], entries[i] = s.vendorOne(ctx, from, l)
			return nil
		})
	}
	_ = group.Wait() // each error is in its outcome

	for _, entry := range entries {
		if entry != nil {
			added = append(added, *entry)
		}
	}
	return outcomes, added
}

func (s *Store) vendorOne(ctx context.Context, from source, l listing) (Outcome, *Locked) {
	locked, isLocked := s.Find(l.version)
	if isLocked {
		l = l.lockedVariant(locked)
	}

	outcome := Outcome{Version: l.version, Err: l.fault}
	if l.fault != nil {
		return outcome, nil
	}
	if isLocked {
		outcome.Fetched, outcome.Err = s.restore(ctx, from, l, locked)
		return outcome, nil
	}

	entry, err := s.add(ctx, from, l)
	if err != nil {
		outcome.Err = err
		return outcome, nil
	}
	outcome.Fetched = true
	if l.digest == "" {
		outcome.FirstSeenDigest = entry.Digest
	}
	return outcome, &entry
}

// add stores a version that is not locked yet, and returns its entry.
func (s *Store) add(ctx context.Context, from source, l listing) (Locked, error) {
	got, err := downloadAsListed(ctx, from, l)
	if err != nil {
		return Locked{}, err
	}
	if err := s.keep(l.version, got.archive); err != nil {
		return Locked{}, err
	}
	return Locked{Version: l.version, URL: got.url, Digest: digestOf(got.archive), Date: got.date}, nil
}

// restore holds upstream to a lock entry, and fetches the archive again if ours is missing or damaged.
func (s *Store) restore(ctx context.Context, from source, l listing, locked Locked) (fetched bool, err error) {
	if l.digest != "" && l.digest != locked.Digest {
		return false, s.changedUpstream(locked, l.digest)
	}
	if _, err := s.Archive(locked); err == nil {
		return false, nil
	}

	got, err := downloadAsListed(ctx, from, l)
	if err != nil {
		return false, err
	}
	if digest := digestOf(got.archive); digest != locked.Digest {
		return false, s.changedUpstream(locked, digest)
	}
	err = s.keep(l.version, got.archive)
	return err == nil, err
}

func (s *Store) changedUpstream(locked Locked, digest string) error {
	return fmt.Errorf("its digest changed upstream, from %s to %s. The vendored copy stays; to accept the new one, remove the version from %s",
		locked.Digest, digest, s.lockPath())
}

// downloadAsListed checks the archive against the listing's digest, if it has one.
func downloadAsListed(ctx context.Context, from source, l listing) (download, error) {
	got, err := from.download(ctx, l)
	if err != nil {
		return download{}, err
	}

	digest := digestOf(got.archive)
	if l.digest != "" && digest != l.digest {
		_, damage := unpack(got.archive) // it may explain the difference
		return download{}, errors.Join(fmt.Errorf("the archive's digest is %s, but the index says %s", digest, l.digest), damage)
	}
	return got, nil
}

// keep writes an archive into the store, if it is an intact chart of that version.
func (s *Store) keep(v version.Version, archive []byte) error {
	files, err := unpack(archive)
	if err != nil {
		return err
	}
	if err := checkIdentity(files, v, s.chart); err != nil {
		return err
	}
	return fileset.WriteFile(s.archivePath(v), archive)
}
