package graph

import (
	"errors"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// Verify checks that under both OLMs every entry reaches its channel's head, never downward and never past a minor.
// Checking each entry's first upgrade is enough, because that one lands on another entry that is checked.
func (p Package) Verify() error {
	var errs []error
	for _, c := range p.Channels {
		errs = append(errs, c.faults()...)
	}
	return errors.Join(errs...)
}

func (c Channel) faults() []error {
	heads := c.Heads()
	if len(heads) != 1 {
		return []error{fmt.Errorf("channel %s has %d heads", c.Name, len(heads))}
	}

	var stableLines []version.Line
	for _, e := range c.Entries {
		if len(e.Version.Pre) == 0 {
			stableLines = append(stableLines, lineOf(e))
		}
	}

	var errs []error
	for _, olm := range []OLM{V0, V1} {
		walker := c.Walker(olm)
		for _, from := range c.Entries {
			if fault := edgeFault(walker, from, heads[0], stableLines); fault != "" {
				errs = append(errs, fmt.Errorf("under %s, in channel %s, %s %s", olm, c.Name, from.Label(), fault))
			}
		}
	}
	return errs
}

// edgeFault says what is wrong with the first upgrade from an entry, or nothing.
func edgeFault(w *Walker, from, head Entry, stableLines []version.Line) string {
	to, moves := w.Next(from)
	if !moves {
		return stayFault(w, from, head)
	}
	if to.Compare(from) <= 0 {
		return "moves down to " + to.Label()
	}

	for _, line := range stableLines {
		if lineOf(from).Compare(line) < 0 && line.Compare(lineOf(to)) < 0 {
			return fmt.Sprintf("moves to %s, past %s", to.Label(), line)
		}
	}
	return ""
}

// stayFault is edgeFault for an entry that a cluster never leaves, which only the head may be.
func stayFault(w *Walker, at, head Entry) string {
	// OLM v1 moves to a deprecated bundle only from another.
	ifDeprecated := at
	ifDeprecated.Deprecated = true
	if shunned, moves := w.Next(ifDeprecated); moves {
		return fmt.Sprintf("is stranded, because %s is deprecated and it is not: deprecate both, or neither", shunned.Label())
	}

	if at.Name != head.Name {
		return "is stranded before the head, " + head.Label()
	}
	return ""
}

func lineOf(e Entry) version.Line {
	return version.Line{Major: e.Version.Major, Minor: e.Version.Minor}
}
