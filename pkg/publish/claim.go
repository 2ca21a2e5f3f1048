package publish

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// No registry sets a tag only if it is free. So a run first claims its versions, in rounds: it tags its claim with the
// round's number, and then lists the claims that want other images under the same tags. It gives up if one is ahead,
// and goes on to the tags once it leads them all by two rounds. A rival that comes later finds it ahead.
//
// A claim is no lock: nobody waits for it, and one that a killed run has left only keeps other images from those tags.

const claimFile = "claim.json"

// claim has the digest of each version's bundle, which in turn fixes the operator's.
type claim map[version.Version]string

func (c claim) conflictsWith(other claim) bool {
	for v, digest := range c {
		if theirs, both := other[v]; both && theirs != digest {
			return true
		}
	}
	return false
}

// claimTag is one round of a claim. It names the oldest and the newest version, so that most claims need not be read.
type claimTag struct {
	oldest, newest version.Version
	id             string
	round          int
}

func (t claimTag) String() string {
	return fmt.Sprintf("claim_%s_%s_%s_%d", t.oldest.Tag(), t.newest.Tag(), t.id, t.round)
}

func parseClaimTag(tag string) (claimTag, bool) {
	parts := strings.Split(tag, "_")
	if len(parts) != 5 || parts[0] != "claim" {
		return claimTag{}, false
	}
	oldest, hasOldest := registry.VersionOf(parts[1])
	newest, hasNewest := registry.VersionOf(parts[2])
	round, err := strconv.Atoi(parts[4])
	return claimTag{oldest: oldest, newest: newest, id: parts[3], round: round}, hasOldest && hasNewest && err == nil
}

func (t claimTag) spans(v version.Version) bool {
	return t.oldest.Compare(v) <= 0 && v.Compare(t.newest) <= 0
}

// isAheadOf lets the ID break a tie, so that one of two runs goes on.
func (t claimTag) isAheadOf(other claimTag) bool {
	return t.round > other.round || t.round == other.round && t.id < other.id
}

// claimReader reads each claim once.
type claimReader struct {
	Reader
	read memo.Once[string, claim]
}

// rivals returns the tags of the claims that conflict with ours.
func (r *claimReader) rivals(ctx context.Context, tags []claimTag, ours claim) ([]claimTag, error) {
	versions := slices.Collect(maps.Keys(ours))

	var rivals []claimTag
	for _, tag := range tags {
		if !slices.ContainsFunc(versions, tag.spans) {
			continue
		}
		theirs, err := r.read.Do(tag.id, func() (claim, error) { return r.pullClaim(ctx, tag) })
		if err != nil {
			return nil, err
		}
		if ours.conflictsWith(theirs) {
			rivals = append(rivals, tag)
		}
	}
	return rivals, nil
}

func (r *claimReader) pullClaim(ctx context.Context, tag claimTag) (claim, error) {
	reference := r.Repos.Bundle + ":" + tag.String()
	pulled, err := r.Pull(ctx, reference)
	if errors.Is(err, registry.ErrNotFound) {
		return claim{}, nil
	}
	if err != nil {
		return nil, err
	}

	var found claim
	if err := json.Unmarshal(pulled.Files[claimFile], &found); err != nil {
		return nil, fmt.Errorf("%s is no claim of this tool's, so delete that tag: %w", reference, err)
	}
	return found, nil
}

// claimOf leaves out the builds that have their tags already.
func claimOf(builds ...Build) claim {
	c := claim{}
	for _, build := range builds {
		if !build.Adopted {
			c[build.Version] = imageref.Digest(build.Bundle.Reference)
		}
	}
	return c
}

// claim gives ErrRaced unless no other run can write other images to the builds' tags.
func (p Pusher) claim(ctx context.Context, builds []Build) error {
	ours := claimOf(builds...)
	if len(ours) == 0 {
		return nil
	}
	artifact, tag, err := packClaim(ours, p.Layers)
	if err != nil {
		return err
	}
	if err := p.Signer.Unblock(ctx, p.Client, p.Repos.Bundle+":"+tag.String(), artifact); err != nil {
		return err
	}

	claims := claimReader{Reader: p.Reader}
	for tag.round = 1; ; tag.round++ {
		if err := p.Client.Create(ctx, p.Repos.Bundle+":"+tag.String(), artifact); err != nil {
			return err
		}
		_, listed, err := p.tagsIn(ctx, p.Repos.Bundle)
		if err != nil {
			return err
		}
		rivals, err := claims.rivals(ctx, listed, ours)
		if err != nil {
			return err
		}

		second := 0
		for _, rival := range rivals {
			if rival.isAheadOf(tag) {
				return fmt.Errorf("%w: it holds %s:%s", ErrRaced, p.Repos.Bundle, rival)
			}
			second = max(second, rival.round)
		}
		if tag.round >= second+2 {
			return nil
		}
	}
}

func packClaim(c claim, layers oci.Packer) (oci.Artifact, claimTag, error) {
	content, err := json.Marshal(c)
	if err != nil {
		return nil, claimTag{}, err
	}
	artifact, err := layers.Bundle(fileset.Set{claimFile: content}, nil, oci.About{Title: "A release's claim to its tags", Created: time.Unix(0, 0)})
	if err != nil {
		return nil, claimTag{}, err
	}

	digest, err := artifact.Digest()
	versions := version.Sorted(slices.Collect(maps.Keys(c)))
	return artifact, claimTag{oldest: versions[0], newest: versions[len(versions)-1], id: catalog.ID(digest.String())}, err
}
