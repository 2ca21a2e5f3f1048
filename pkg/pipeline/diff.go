package pipeline

import (
	"golang.org/x/sync/errgroup"

	"github.com/agones-operator/agones-olm/pkg/diff"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Diff compares two vendored versions, as they would be generated today.
func (p *Project) Diff(from, to version.Version) (diff.Report, error) {
	var sides [2]diff.Side
	var group errgroup.Group
	for i, v := range []version.Version{from, to} {
		group.Go(func() error {
			source, err := p.Source(v)
			if err == nil {
				sides[i] = diff.Side{Input: source.Input, Bundle: source.Bundle}
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return diff.Report{}, err
	}
	return diff.Compare(sides[0], sides[1]), nil
}
