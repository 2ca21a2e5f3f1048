// Package history keeps a release's revisions in Helm's Secret storage, where Helm 3 and 4 can read them.
package history

import (
	"slices"

	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Revision is what the controller needs of a stored release. Its chart, which is most of it, is left out.
type Revision struct {
	Number int
	// UID is its Secret's. A number comes round again when the history is lost.
	UID types.UID
	// Status is that of the Secret's label, which is what Helm searches by.
	Status common.Status
	// Content is empty if the Secret cannot be decoded, or is older than anything that can still be live.
	Content

	secret   string
	finished []release.HookEvent
}

// Content is the encoded part of a revision.
type Content struct {
	Chart, Version  string
	Values          map[string]any
	Manifest, Notes string
	Hooks           []*release.Hook
}

// IsDeployed reports whether the revision was applied to its end.
func (r Revision) IsDeployed() bool { return r.Status == common.StatusDeployed && r.Chart != "" }

// IsPending reports whether the revision was begun, and then neither finished nor given up.
func (r Revision) IsPending() bool { return r.Status.IsPending() && r.Chart != "" }

// IsInstall reports whether a pending revision is a release's first.
func (r Revision) IsInstall() bool { return r.Status == common.StatusPendingInstall }

// HasRun reports whether the revision's hooks for an event have all succeeded.
func (r Revision) HasRun(event release.HookEvent) bool { return slices.Contains(r.finished, event) }

func (r Revision) wasDeployed() bool {
	return r.Status == common.StatusDeployed || r.Status == common.StatusSuperseded
}

// History is a release's revisions, oldest first.
type History []Revision

// Latest gives the zero Revision for an empty history.
func (h History) Latest() Revision {
	if len(h) == 0 {
		return Revision{}
	}
	return h[len(h)-1]
}

// Deployed gives the newest deployed revision, or the zero Revision.
func (h History) Deployed() Revision {
	for _, revision := range slices.Backward(h) {
		if revision.IsDeployed() {
			return revision
		}
	}
	return Revision{}
}

// ShowsInstall reports whether an install has ever finished.
func (h History) ShowsInstall() bool {
	return slices.ContainsFunc(h, func(r Revision) bool { return r.wasDeployed() || r.Status == common.StatusPendingUpgrade })
}

// Live returns the revisions whose objects may be in the cluster: the last that was deployed, and all since.
func (h History) Live() History {
	for i, revision := range slices.Backward(h) {
		if revision.wasDeployed() {
			return h[i:]
		}
	}
	return h
}
