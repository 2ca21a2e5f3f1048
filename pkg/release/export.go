package release

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/export"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/install"
	"github.com/agones-operator/agones-olm/pkg/lint"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// bundleOf returns exactly the wanted build, or else the newest version's.
func (p *Project) bundleOf(ctx context.Context, available *install.Available, wanted *version.Version) (version.Version, *bundle.Bundle, error) {
	v, _, err := available.Choose(wanted, "")
	if err != nil {
		return version.Version{}, nil, err
	}
	available.WarnIfDeprecated(v, p.Progress.Say)
	found, err := available.Bundle(ctx, v)
	return v, found, err
}

// KustomizeSchema returns one version's OpenAPI file for Kustomize.
func (p *Project) KustomizeSchema(ctx context.Context, host string, wanted *version.Version) ([]byte, error) {
	available, err := p.Available(ctx, host, wanted)
	if err != nil {
		return nil, err
	}
	_, found, err := p.bundleOf(ctx, available, available.NewestBuild(wanted))
	if err != nil {
		return nil, err
	}
	return export.KustomizeSchema(found)
}

// Community returns the files to add to a community repository, and writes them to its checkout if there is one.
func (p *Project) Community(ctx context.Context, host string, wanted *version.Version, s export.Submission, checkout string) (fileset.Set, error) {
	available, err := p.Available(ctx, host, wanted)
	if err != nil {
		return nil, err
	}
	if !available.IsPublished() && p.Config.Registry == config.NoRegistry {
		return nil, config.ErrNoRegistry
	}

	// These repositories take no rebuild, so here a version means its first build.
	s.Config = p.Config
	s.Version, s.Bundle, err = p.bundleOf(ctx, available, wanted)
	if err != nil {
		return nil, err
	}

	folder := path.Join("operators", p.Config.Package)
	onDisk := filepath.Join(checkout, filepath.FromSlash(folder))
	if checkout != "" {
		s.Existing, err = fileset.ReadDir(onDisk)
		if err != nil {
			return nil, err
		}
	}

	added, err := s.Files()
	if err != nil {
		return nil, err
	}
	if err := p.checkSubmission(folder, s, added); err != nil {
		return nil, err
	}
	if checkout != "" {
		err = addSubmission(onDisk, s.Version.String(), added)
	}
	return added.Under(folder), err
}

// checkSubmission applies no waiver, since the repository knows of none.
func (p *Project) checkSubmission(folder string, s export.Submission, added fileset.Set) error {
	suite := "community"
	if s.Repository == export.OperatorHub {
		suite = "operatorhub-io"
	}
	checker, err := lint.New(lint.Options{Select: []string{suite}})
	if err != nil {
		return err
	}
	files := maps.Clone(added)
	if ci, exists := s.Existing["ci.yaml"]; exists {
		files["ci.yaml"] = ci
	}
	// Here an edge is in the CSV, and cannot be judged without its other end.
	if s.Repository == export.OperatorHub {
		maps.Copy(files, s.Existing)
	}

	report := checker.OperatorFolder(folder, files.FS())
	if !report.Failed(false) {
		for _, warning := range report.Findings {
			p.Progress.Say(fmt.Sprintf("Warning: %s. %s", warning.Message, warning.Remedy))
		}
		return nil
	}
	var findings strings.Builder
	if err := report.Write(&findings, "text"); err != nil {
		return err
	}
	return fmt.Errorf("the repository would refuse it, so nothing was written:\n%s", strings.TrimSpace(findings.String()))
}

// addSubmission writes ci.yaml last, since a later run takes that file for a sign that the templates exist.
func addSubmission(dir, bundleFolder string, added fileset.Set) error {
	if err := added.Sub(bundleFolder).WriteDir(filepath.Join(dir, bundleFolder)); err != nil {
		return err
	}
	for _, name := range added.Names() {
		if strings.HasPrefix(name, bundleFolder+"/") {
			continue
		}
		if err := fileset.WriteFile(filepath.Join(dir, filepath.FromSlash(name)), added[name]); err != nil {
			return err
		}
	}
	return nil
}
