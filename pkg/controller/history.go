package controller

import (
	"slices"

	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
)

// revision is what the controller needs of a stored release. Its chart, which is most of it, is left out.
type revision struct {
	Number int
	// Status is that of the Secret's label, which is what Helm searches by.
	Status common.Status
	// content is empty if the Secret cannot be decoded, or is older than anything that can still be live.
	content
	progress

	secret string
}

// step is a part of a rollout that must not be done twice: the hooks of an event, or objectsApplied.
type step string

const objectsApplied step = "apply"

// progress is what has been done for a revision. It is kept in the labels of its Secret.
type progress struct {
	// run marks the hooks that belong to it. A revision's number would come round again when the history is lost.
	run      string
	finished []step
}

func (p progress) has(s step) bool { return slices.Contains(p.finished, s) }

// content is the encoded part of a revision.
type content struct {
	Chart, Version  string
	Values          map[string]any
	Manifest, Notes string
	Hooks           []*release.Hook
}

func (c content) rendersAs(other content) bool {
	sameHooks := slices.EqualFunc(c.Hooks, other.Hooks, func(a, b *release.Hook) bool { return a.Manifest == b.Manifest })
	// The notes have the version and a digest of the values, whose change is a revision even if no object changes.
	return c.Manifest == other.Manifest && sameHooks && c.Notes == other.Notes
}

func pendingStatus(isUpgrade bool) common.Status {
	if isUpgrade {
		return common.StatusPendingUpgrade
	}
	return common.StatusPendingInstall
}

// IsDeployed reports whether the revision was applied to its end.
func (r revision) IsDeployed() bool { return r.Status == common.StatusDeployed && r.Chart != "" }

// IsPending reports whether the revision was begun, and then neither finished nor given up.
func (r revision) IsPending() bool { return r.Status.IsPending() && r.Chart != "" }

// IsInstall reports whether a pending revision is a release's first.
func (r revision) IsInstall() bool { return r.Status == common.StatusPendingInstall }

func (r revision) wasDeployed() bool {
	return r.Status == common.StatusDeployed || r.Status == common.StatusSuperseded
}

// history is a release's revisions, oldest first.
type history []revision

// Latest gives the zero Revision for an empty history.
func (h history) Latest() revision {
	if len(h) == 0 {
		return revision{}
	}
	return h[len(h)-1]
}

// Deployed gives the newest deployed revision, or the zero Revision.
func (h history) Deployed() revision {
	for _, revision := range slices.Backward(h) {
		if revision.IsDeployed() {
			return revision
		}
	}
	return revision{}
}

// ShowsInstall reports whether an install has ever finished.
func (h history) ShowsInstall() bool {
	return slices.ContainsFunc(h, func(r revision) bool { return r.wasDeployed() || r.Status == common.StatusPendingUpgrade })
}

// Live returns the revisions whose objects may be in the cluster: the last that was deployed, and all since.
func (h history) Live() history {
	for i, revision := range slices.Backward(h) {
		if revision.wasDeployed() {
			return h[i:]
		}
	}
	return h
}
