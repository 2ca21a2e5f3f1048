package upstream

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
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
	listings, ignored, err := repo.index(ctx, s.chart.Name)
	if err != nil {
		return Result{}, err
	}
	result := Result{Ignored: ignored}
	for _, l := range listings {
		result.Listed = append(result.Listed, l.version)
	}
	listings = slices.DeleteFunc(listings, func(l listing) bool { return !versions.Contains(l.version) })
	if len(listings) == 0 {
		return result, fmt.Errorf("%w %q in %s", ErrNoMatch, versions, repo)
	}

	const downloads = 8
	var group errgroup.Group
	group.SetLimit(downloads)
	result.Outcomes = make([]Outcome, len(listings))
	added := make([]*Locked, len(listings))
	for i, l := range listings {
		group.Go(func() error {
			result.Outcomes[i], added[i] = s.vendorOne(ctx, repo, l)
			return nil
		})
	}
	_ = group.Wait() // each error is in its outcome

	known := len(s.Locked)
	for _, locked := range added {
		if locked != nil {
			s.Locked = append(s.Locked, *locked)
		}
	}
	if len(s.Locked) > known {
		err = s.writeLock()
	}
	return result, errors.Join(err, ctx.Err())
}

// vendorOne also returns the lock entry of a version that is new to the store.
func (s *Store) vendorOne(ctx context.Context, repo *Repository, l listing) (Outcome, *Locked) {
	outcome := Outcome{Version: l.version, Err: l.fault}
	if l.fault != nil {
		return outcome, nil
	}
	locked, isLocked := s.Find(l.version)
	if isLocked && locked.Digest != "sha256:"+l.digest {
		outcome.Err = fmt.Errorf("its digest changed upstream, from %s to sha256:%s. The vendored copy stays; to accept the new one, remove the version from %s",
			locked.Digest, l.digest, s.lockPath())
		return outcome, nil
	}
	if isLocked {
		if _, err := s.Archive(locked); err == nil {
			return outcome, nil
		}
	}
	locked, outcome.Err = s.download(ctx, repo, l)
	if outcome.Fetched = outcome.Err == nil; isLocked || !outcome.Fetched {
		return outcome, nil
	}
	return outcome, &locked
}

func (s *Store) download(ctx context.Context, repo *Repository, l listing) (Locked, error) {
	u, err := repo.resolve(l.url)
	if err != nil {
		return Locked{}, err
	}
	archive, err := repo.fetch(ctx, u, maxArchive)
	if err != nil {
		return Locked{}, err
	}
	locked := Locked{l.version, public(u), "sha256:" + l.digest, l.date}
	files, err := unpack(archive)
	if actual := digestOf(archive); actual != locked.Digest {
		return Locked{}, errors.Join(fmt.Errorf("the archive's digest is %s, but the index says %s", actual, locked.Digest), err)
	}
	if err == nil {
		err = checkIdentity(files, l.version, s.chart)
	}
	if err == nil {
		err = fileset.WriteFile(s.archivePath(l.version), archive)
	}
	return locked, err
}
