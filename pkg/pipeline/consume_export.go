package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/check"
	"github.com/agones-operator/agones-olm/pkg/export"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// bundleOf finds one version's bundle as Offer does, or the newest one's.
func (p *Project) bundleOf(ctx context.Context, host string, wanted *version.Version) (version.Version, *bundle.Bundle, error) {
	offer, err := p.Offer(ctx, host, wanted)
	if err != nil {
		return version.Version{}, nil, err
	}
	v, _, err := offer.Choose(wanted, "")
	if err != nil {
		return v, nil, err
	}
	b, err := offer.Bundle(ctx, v)
	return v, b, err
}

// KustomizeSchema returns one version's OpenAPI file for Kustomize.
func (p *Project) KustomizeSchema(ctx context.Context, host string, wanted *version.Version) ([]byte, error) {
	_, b, err := p.bundleOf(ctx, host, wanted)
	if err != nil {
		return nil, err
	}
	return export.KustomizeSchema(b)
}

// Community returns the files to add to a community repository, named from its root, once they pass the community suite.
// If checkout is not empty, they build on what that folder has, and are written there.
func (p *Project) Community(ctx context.Context, host string, wanted *version.Version, s export.Submission, checkout string) (_ fileset.Set, err error) {
	s.Config = p.Config
	if s.Version, s.Bundle, err = p.bundleOf(ctx, host, wanted); err != nil {
		return nil, err
	}
	folder := path.Join("operators", p.Config.Package)
	onDisk := filepath.Join(checkout, filepath.FromSlash(folder))
	if checkout != "" {
		if s.Existing, err = fileset.ReadDir(onDisk); err != nil {
			return nil, err
		}
	}
	added, err := s.Files()
	if err != nil {
		return nil, err
	}
	if err := checkSubmission(folder, s, added); err != nil {
		return nil, err
	}
	if checkout != "" {
		err = addSubmission(onDisk, s.Version.String(), added)
	}
	return added.Under(folder), err
}

// checkSubmission leaves the earlier bundles out, which cannot be changed anyway. No waiver applies: the repository knows of none.
func checkSubmission(folder string, s export.Submission, added fileset.Set) error {
	checker, err := check.New(check.Options{Select: []string{"community"}})
	if err != nil {
		return err
	}
	files := maps.Clone(added)
	if ci, exists := s.Existing["ci.yaml"]; exists {
		files["ci.yaml"] = ci
	}
	report := checker.Submission(folder, files.FS())
	if !report.Failed(false) {
		return nil
	}
	var findings strings.Builder
	err = report.Write(&findings, "text")
	return errors.Join(fmt.Errorf("the repository would refuse it, so nothing was written:\n%s", strings.TrimSpace(findings.String())), err)
}

// addSubmission writes ci.yaml last, since a later run takes that file for a sign that the templates exist.
func addSubmission(dir, bundleFolder string, added fileset.Set) error {
	if err := added.Sub(bundleFolder).WriteDir(filepath.Join(dir, bundleFolder)); err != nil {
		return err
	}
	for _, name := range added.Names() {
		if !strings.HasPrefix(name, bundleFolder+"/") {
			if err := fileset.WriteFile(filepath.Join(dir, filepath.FromSlash(name)), added[name]); err != nil {
				return err
			}
		}
	}
	return nil
}
