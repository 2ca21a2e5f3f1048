package offer

import (
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/version"
)

// NewestBuild returns the build that a user means by a version: 1.58.0 is its latest rebuild, and 1.58.0-1 is itself.
func NewestBuild(o *Offer, typed *version.Version) *version.Version {
	if typed == nil || typed.Release > 0 {
		return typed
	}

	newest := *typed
	for _, channel := range o.Graph.Channels {
		for _, v := range Versions(channel) {
			if v.Upstream() == *typed && v.Release > newest.Release {
				newest = v
			}
		}
	}
	return &newest
}

// WarnIfDeprecated passes on what the publisher says of a build.
func WarnIfDeprecated(o *Offer, v version.Version, say func(string)) {
	if message, deprecated := o.Deprecated[v]; deprecated {
		say(fmt.Sprintf("Warning: %s is deprecated: %s", v, message))
	}
}
