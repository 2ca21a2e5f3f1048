package release

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
	"github.com/agones-operator/agones-olm/pkg/validate"
)

// planner works out a change that needs no new build.
type planner func(before publish.Snapshot) (catalog.Change, error)

// change publishes what plan works out.
func (p *Project) change(ctx context.Context, rules RuleOptions, target Target, plan planner) (change catalog.Change, image *CatalogImage, err error) {
	var logged *catalog.Change
	replan := func(before publish.Snapshot) (catalog.Change, error) {
		planned, err := plan(before)
		if planned.Unchanged && logged != nil {
			// An earlier attempt has made the change, and this one only merges it with a rival's.
			planned = *logged
			planned.Plan = catalog.Plan{Unchanged: true}
		}
		return planned, err
	}

	err = p.untilUncontested(ctx, target, func(p *Project) (err error) {
		change, image, err = p.changeOnce(ctx, rules, target, replan)
		if errors.Is(err, publish.ErrOvertaken) && logged == nil {
			logged = new(change)
		}
		return err
	})
	return change, image, err
}

func (p *Project) changeOnce(ctx context.Context, rules RuleOptions, target Target, plan planner) (catalog.Change, *CatalogImage, error) {
	reader, found, err := p.existing(ctx, registry.Place{Namespace: target.Registry})
	if err != nil {
		return catalog.Change{}, nil, err
	}
	before := publish.Snapshot{Catalog: found, Reader: reader}
	if err := target.mayBuildOn(ctx, before); err != nil {
		return catalog.Change{}, nil, err
	}

	change, err := plan(before)
	if err != nil {
		return catalog.Change{}, nil, err
	}
	if change.Unchanged && found.IsServed() {
		return change, new(describeCatalog(reader, found)), nil
	}
	change.Notes = append(change.Notes, logNotes(reader, found)...)
	if err := target.mayReplace(ctx, before); err != nil {
		return catalog.Change{}, nil, err
	}

	pusher := p.pusher(reader, target, project.Charts{})
	switch {
	case change.Unchanged && found.Forked():
		change.Plan, err = catalog.Revise(found.State, found.Entries, found.Record)
		if err != nil {
			return catalog.Change{}, nil, err
		}
		change.Record.Generation++
	case change.Unchanged:
		image := describeCatalog(reader, found)
		image.Updated = true
		return change, &image, catchUp(ctx, pusher, found, target)
	}

	change.Record.SignedBy, change.Record.Lineage = target.signedBy(), found.Lineage
	if err := p.checkChange(ctx, before, change, rules); err != nil {
		return catalog.Change{}, nil, err
	}

	next := &CatalogImage{Image: reader.Repos.Latest(), Head: change.Head(), Updated: true, SignedBy: change.Record.SignedBy}
	if target.DryRun {
		return change, next, foreseePrivate(ctx, pusher, found)
	}
	next.Digest, err = inTempDir(func(dir string) (string, error) {
		return p.pushChange(ctx, before, change, target, oci.Packer{Dir: dir})
	})
	if errors.Is(err, publish.ErrOvertaken) {
		return change, nil, err
	}
	if err != nil {
		return catalog.Change{}, nil, err
	}
	next.Permanent = reader.Permanent(change.State, next.Digest)
	return change, next, nil
}

// checkChange holds the new catalog and its new edges to the rules of a release.
func (p *Project) checkChange(ctx context.Context, before publish.Snapshot, change catalog.Change, rules RuleOptions) error {
	reader := before.Reader
	verifier := publish.Verifier{Store: reader.Client, Place: registry.Place{Namespace: path.Dir(reader.Repos.Catalog)}}
	if err := verifier.Require(ctx, reader.Builds(change.Restored)); err != nil {
		return err
	}

	validator, err := p.validator(rules)
	if err != nil {
		return err
	}
	findings, err := p.edgeChecker(validator, reader, change.State).Rearranged(ctx, before.Catalog.State)
	if err == nil {
		findings, err = validator.Catalog(reader.Repos.Latest(), change.ToCheck, lint.Report{})
	}

	if _, invalid := errors.AsType[validate.Error](err); invalid {
		var listed strings.Builder
		err = errors.Join(err, findings.Write(&listed, "text"))
		return fmt.Errorf("%w:\n%s", err, strings.TrimSpace(listed.String()))
	}
	return err
}

func (p *Project) pushChange(ctx context.Context, before publish.Snapshot, change catalog.Change, target Target, layers oci.Packer) (string, error) {
	charts, err := project.OpenCharts(p.Dir, p.Config)
	if err != nil {
		return "", err
	}
	// They may have been withdrawn before anything was signed. The signed catalog's record has their digests.
	if _, err := signAll(ctx, p.signer(target, sign.SignedLater, charts), p.Registry, before.Reader.Builds(change.Restored)); err != nil {
		return "", err
	}

	earlier, err := registry.Open(ctx, p.Registry, before.Reader.Own(before.Catalog).Reference)
	if err != nil {
		return "", err
	}
	artifact, err := publish.RepackCatalog(change.Plan, layers, earlier)
	if err != nil {
		return "", err
	}
	digest, err := artifact.Digest()
	if err != nil {
		return "", err
	}
	return digest.String(), p.pusher(before.Reader, target, charts).Push(ctx, nil, change.Plan, artifact, before.Catalog)
}
