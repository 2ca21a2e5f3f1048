package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// Verify checks that under both OLMs every entry reaches its channel's head, never downward and never past a minor.
// Checking each entry's first hop is enough, because that hop lands on another entry that is checked.
func (p Package) Verify() error {
	var errs []error
	for _, c := range p.Channels {
		heads := c.Heads()
		if len(heads) != 1 {
			errs = append(errs, fmt.Errorf("channel %s has %d heads", c.Name, len(heads)))
			continue
		}
		var lines []version.Line
		for _, e := range c.Entries {
			if len(e.Version.Pre) == 0 {
				lines = append(lines, lineOf(e))
			}
		}
		for _, olm := range []OLM{V0, V1} {
			walker := c.Walker(olm)
			for _, from := range c.Entries {
				if fault := hopFault(walker, from, heads[0], lines); fault != "" {
					errs = append(errs, fmt.Errorf("under %s, in channel %s, %s %s", olm, c.Name, from.Label(), fault))
				}
			}
		}
	}
	return errors.Join(errs...)
}

func hopFault(w *Walker, from, head Entry, lines []version.Line) string {
	to, moves := w.Next(from)
	if !moves {
		deprecated := from
		deprecated.Deprecated = true
		if blocked, found := w.Next(deprecated); found {
			return fmt.Sprintf("is stranded, because %s is deprecated and it is not: deprecate both, or neither", blocked.Label())
		} else if from.Name != head.Name {
			return "is stranded before the head, " + head.Label()
		}
		return ""
	}
	if to.Compare(from) <= 0 {
		return "moves down to " + to.Label()
	}
	if i := slices.IndexFunc(lines, func(l version.Line) bool { return lineOf(from).Compare(l) < 0 && l.Compare(lineOf(to)) < 0 }); i >= 0 {
		return fmt.Sprintf("moves to %s, past %s", to.Label(), lines[i])
	}
	return ""
}

func lineOf(e Entry) version.Line {
	return version.Line{Major: e.Version.Major, Minor: e.Version.Minor}
}
