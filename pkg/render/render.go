package render

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/apimachinery/pkg/types"
)

// Input is all that a render depends on, apart from the chart.
type Input struct {
	Release      types.NamespacedName
	Values       map[string]any
	Capabilities *common.Capabilities

	// IsUpgrade says that the release has been installed, and Notes are those of what is deployed.
	IsUpgrade bool
	Notes     string
	// State is that of the last Result, or empty.
	State State
	// Backup is the StateIn the latest revision, if there is one. It repairs a State that is damaged.
	Backup State

	Now       time.Time
	Cluster   Lookuper
	Generator Generator
	// Cache is optional.
	Cache *Cache
}

// Result is a rendered release.
type Result struct {
	// Objects are in the order of their templates' names. Hooks are among them, and so is the Secret that holds State.
	Objects []Object
	// State is empty if there is nothing to keep.
	State State
	// Notes say in one line what was rendered.
	Notes string

	// Expiry is when the first certificate expires that the objects serve, be it generated or given.
	// GraceEnds is until when the clients from before a rotation work.
	// RenewAt is when the same input will next render otherwise. Each of the three is zero for never.
	Expiry, GraceEnds, RenewAt time.Time
}

// renderer carries one render through its steps.
type renderer struct {
	*Chart
	in  Input
	ctx context.Context

	// enabled is the chart without the subcharts that the values turn off, and top is its templates' ".".
	enabled *helmchart.Chart
	top     common.Values

	revision     revision
	state        State
	certificates *certificates
	rotations    *rotations
	lookups      *lookups
	// graceEnds is set if an object trusts a certificate in its grace.
	graceEnds time.Time
}

// Render gives the same objects for the same input. Its error is the chart's verdict on the values, unless the Lookuper
// has failed or ctx has ended.
func (c *Chart) Render(ctx context.Context, in Input) (*Result, error) {
	r, err := c.newRenderer(ctx, in)
	if err != nil {
		return nil, err
	}

	if _, err := r.callOverlay(prepareTemplate, r.top, nil); err != nil {
		return nil, err
	}
	rendered, err := r.settleOnce()
	if err != nil {
		return nil, err
	}
	if r.revision.isNew {
		rendered, err = r.refreshValues(rendered)
		if err != nil {
			return nil, err
		}
	}
	objects, err := r.postRender(rendered)
	if err != nil {
		return nil, err
	}

	return r.resultOf(objects, rendered.files)
}

func (r *renderer) resultOf(objects []Object, files map[string]string) (*Result, error) {
	firstEnd, err := r.checkServed(objects)
	if err != nil {
		return nil, err
	}
	result := &Result{
		Objects: objects, Notes: r.revision.summary + deleteHookNote(objects),
		Expiry:    earlier(firstEnd, r.certificates.firstEnd(files)),
		GraceEnds: r.graceEnds,
		RenewAt:   earlier(earlier(r.certificates.nextDue(), firstEnd), r.graceEnds),
	}

	hasRotated := r.rotations.Text != "" && len(r.certificates.inUse) > 0
	if hasRotated || r.in.State[rotationsKey] != "" {
		r.state[rotationsKey] = asJSON(r.rotations)
	}
	if r.needsState() {
		result.State = r.state
		result.Objects = append(objects, r.state.secret(r.in.Release))
	}
	return result, nil
}

// Texts is what a chart's templates write, unparsed.
type Texts struct {
	// Files are by their path in the chart. Those of the folders crds/ are among them.
	Files map[string]string
	// Generates says that a template has called a generator.
	Generates bool
}

// RenderTexts runs the templates once, and nothing else. It is for CRDs, which are too large to parse lightly.
func (c *Chart) RenderTexts(ctx context.Context, in Input) (Texts, error) {
	r, err := c.newRenderer(ctx, in)
	if err != nil {
		return Texts{}, err
	}
	p, err := r.runTemplates(r.state)
	if err != nil {
		return Texts{}, err
	}
	for _, plain := range r.enabled.CRDObjects() {
		p.files[plain.Filename] = string(plain.File.Data)
	}

	texts := Texts{Files: map[string]string{}, Generates: len(p.generated)+len(r.certificates.inUse) > 0}
	for name, text := range p.files {
		texts.Files[strings.TrimPrefix(name, c.Name()+"/")] = text
	}
	return texts, nil
}

func (c *Chart) newRenderer(ctx context.Context, in Input) (*renderer, error) {
	if in.Cache == nil {
		in.Cache = &Cache{}
	}
	if in.Cache.documents == nil {
		in.Cache.documents = Documents{}
	}
	enabled, top, err := c.topContext(in)
	if err != nil {
		return nil, err
	}

	in.State = in.State.repairedFrom(in.Backup)
	rotations, err := nextRotations(in.State, valuesOf(top), in.Now)
	if err != nil {
		return nil, err
	}

	r := &renderer{Chart: c, in: in, ctx: ctx, enabled: enabled, top: top, revision: nextRevision(c, top, in), rotations: rotations}
	r.revision.showTo(top)
	r.state = in.State.carriedInto(r.revision)
	r.lookups = newLookups(in.Cluster, r.state)
	r.certificates = newCertificates(r)
	return r, nil
}

// settle runs the templates until nothing that they have read is outdated by what they have done. A chart may read the
// checksum of a certificate before it makes that certificate. In the steady state, one pass is enough.
func (r *renderer) settle() (*pass, error) {
	const mostPasses = 5
	for range mostPasses {
		p, err := r.runPass(r.state)
		if err != nil {
			return nil, err
		}

		certificatesHold := r.certificates.endPass()
		lookupsHold, err := r.lookups.endPass(r.ctx, p.objects, r.in.Release.Namespace)
		if err != nil {
			return nil, err
		}
		if certificatesHold && lookupsHold {
			return p, nil
		}
	}
	return nil, errors.New("the chart's certificates do not settle: the arguments of one change with each render")
}

func deleteHookNote(objects []Object) string {
	if slices.ContainsFunc(objects, func(o Object) bool { return strings.Contains(o.Hook(), "delete") }) {
		return "delete hook armed"
	}
	return "delete hook off"
}
