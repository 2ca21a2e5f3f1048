package graph

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// Channel returns the channel of that name, or the default one for "".
func (p Package) Channel(name string) (Channel, error) {
	name = cmp.Or(name, p.DefaultChannel)

	var names []string
	for _, c := range p.Channels {
		if c.Name == name {
			return c, nil
		}
		names = append(names, text.Line(c.Name))
	}
	return Channel{}, fmt.Errorf("%s has no channel %q; it has %s", text.Line(p.Name), name, strings.Join(names, ", "))
}

// Installed returns the entry that a version or a bundle's name stands for. A version that the catalog lacks
// is taken to have the usual name, because a cluster may run one that has been dropped.
func (p Package) Installed(versionOrName string) (Entry, error) {
	label := strings.TrimSpace(versionOrName)
	label = strings.TrimPrefix(label, p.Name+".")
	label = strings.TrimPrefix(label, "v")
	if strings.Count(label, ".") == 1 {
		label += ".0"
	}

	for _, c := range p.Channels {
		for _, e := range c.Entries {
			if e.Name == versionOrName || e.Label() == label {
				return e, nil
			}
		}
	}

	v, err := semver.Parse(label)
	if err != nil {
		return Entry{}, fmt.Errorf("%q is neither a version nor a bundle of %s", versionOrName, text.Line(p.Name))
	}
	return Entry{Name: p.Name + ".v" + label, Version: v}, nil
}
