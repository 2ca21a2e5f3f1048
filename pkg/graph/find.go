package graph

import (
	"fmt"
	"strings"

	"github.com/blang/semver/v4"
)

// Channel returns the channel of that name, or the default one for "".
func (p Package) Channel(name string) (Channel, error) {
	if name == "" {
		name = p.DefaultChannel
	}
	var names []string
	for _, c := range p.Channels {
		if c.Name == name {
			return c, nil
		}
		names = append(names, c.Name)
	}
	return Channel{}, fmt.Errorf("%s has no channel %q; it has %s", p.Name, name, strings.Join(names, ", "))
}

// Installed returns the entry that a version or a bundle's name stands for. A version that the catalog lacks
// is taken to have the usual name, because a cluster may run one that has been dropped.
func (p Package) Installed(text string) (Entry, error) {
	label := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(text), p.Name+"."), "v")
	if strings.Count(label, ".") == 1 {
		label += ".0"
	}
	for _, c := range p.Channels {
		for _, e := range c.Entries {
			if e.Name == text || e.Label() == label {
				return e, nil
			}
		}
	}
	v, err := semver.Parse(label)
	if err != nil {
		return Entry{}, fmt.Errorf("%q is neither a version nor a bundle of %s", text, p.Name)
	}
	return Entry{Name: p.Name + ".v" + label, Version: v}, nil
}
