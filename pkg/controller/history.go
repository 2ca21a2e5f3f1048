package controller

import (
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"

	"github.com/agones-operator/agones-olm/pkg/render"
)

// revision is what the controller needs of a stored release. Its chart, which is most of it, is left out.
type revision struct {
	Number int
	// Status is that of the Secret's label, which is what Helm searches by.
	Status common.Status
	// content is empty if the Secret cannot be decoded, or is older than anything that can still be live.
	content
	progress
	// request is the id of what it was rendered for. Helm's own revisions have none.
	request string
	// askedAt is when the first revision of that request was stored, by the API server's clock.
	askedAt time.Time

	secret string
}

// step is a part of a rollout that must not be done twice: the hooks of an event, or objectsApplied.
type step string

const (
	objectsApplied step = "apply"
	// becameReady makes a revision one to roll back to.
	becameReady step = "ready"
)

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

// events gives the hooks before and after a pending revision's objects, and what it has done once it is deployed.
func (r revision) events() (before, after release.HookEvent, done string) {
	switch r.Status {
	case common.StatusPendingInstall:
		return release.HookPreInstall, release.HookPostInstall, "Installed"
	case common.StatusPendingRollback:
		return release.HookPreRollback, release.HookPostRollback, "RolledBack"
	default:
		return release.HookPreUpgrade, release.HookPostUpgrade, "Upgraded"
	}
}

// failureReason is that of the condition ReleaseFailed, if a pending revision fails.
func (r revision) failureReason() string {
	if r.Status == common.StatusPendingInstall {
		return installError
	}
	return upgradeError
}

// state is the copy of the generated values in its manifest. A superseded revision's may be outdated.
func (r revision) state() render.State {
	if r.Status == common.StatusSuperseded {
		return nil
	}
	return render.StateIn(r.Manifest)
}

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

// LastReady gives the newest revision that has been ready, other than those of a request, or the zero revision.
func (h history) LastReady(otherThan string) revision {
	for _, revision := range slices.Backward(h) {
		if revision.has(becameReady) && revision.request != otherThan {
			return revision
		}
	}
	return revision{}
}

// Earlier splits the revisions before the latest into those that a rollback may want, and the rest.
func (h history) Earlier() (wanted, rest history) {
	for _, revision := range h[:len(h)-1] {
		if revision.Number == h.LastReady("").Number || revision.Number == h.LastReady(h.Latest().request).Number {
			wanted = append(wanted, revision)
		} else {
			rest = append(rest, revision)
		}
	}
	return wanted, rest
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
