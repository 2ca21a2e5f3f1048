package export

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/internal/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Repository is one of the two community repositories.
type Repository string

// The repositories, as --repository names them.
const (
	OperatorHub Repository = "operatorhub"
	OpenShift   Repository = "openshift"
)

const (
	ciFile        = "ci.yaml"
	basicTemplate = "olm.template.basic"
	// The minors of OpenShift 4 that have a community catalog. 4.N runs Kubernetes 1.N+13.
	oldestOpenShift, newestOpenShift, kubernetesLead = 12, 22, 13
)

// Submission is one version, offered to one repository.
type Submission struct {
	Config     *config.Config
	Version    version.Version
	Bundle     *bundle.Bundle
	Repository Repository
	// Reviewers are GitHub users. They are needed only for the first submission, which writes ci.yaml.
	Reviewers []string
	// Existing is what the repository has in the operator's folder.
	Existing fileset.Set
}

// Files returns what to add to the operator's folder.
func (s Submission) Files() (fileset.Set, error) {
	if s.Version.Release > 0 {
		return nil, fmt.Errorf("the community repositories name a bundle's folder after its upstream version, so they cannot take the rebuild %s", s.Version)
	}
	if err := s.checkMaintainers(); err != nil {
		return nil, err
	}
	catalogs, err := s.catalogs()
	if err != nil {
		return nil, err
	}
	edge, err := s.edge()
	if err != nil {
		return nil, err
	}
	ci, documents := ciConfig{Reviewers: s.Reviewers}, map[string]any{}
	if text, exists := s.Existing[ciFile]; exists {
		if err := yaml.Unmarshal(text, &ci); err != nil {
			return nil, fmt.Errorf("%s: %w", ciFile, err)
		}
	} else if len(s.Reviewers) == 0 {
		return nil, errors.New("the first submission names who may approve later ones: give --reviewer GITHUB-USER")
	} else {
		// Each catalog has its own template, so that a later version can leave out an OpenShift that is too old for it.
		ci.FBC.Enabled, ci.FBC.Promotion = true, "review-needed"
		for _, catalog := range catalogs {
			ci.FBC.Mappings = append(ci.FBC.Mappings, catalogMapping{catalog + ".yaml", []string{catalog}, basicTemplate})
			documents["catalog-templates/"+catalog+".yaml"] = s.emptyTemplate()
		}
		documents[ciFile] = ci
	}
	var release releaseConfig
	for _, mapping := range ci.FBC.Mappings {
		if !slices.ContainsFunc(mapping.Catalogs, func(catalog string) bool { return !s.runsOn(catalog) }) {
			release.Templates = append(release.Templates, releaseEntry{mapping.Template, graph.ChannelsOf(s.Version), edge.Replaces, edge.SkipRange})
		}
	}
	if len(release.Templates) == 0 {
		return nil, fmt.Errorf("%s maps no template to only the catalogs that %s can go in: %s", ciFile, s.Version, strings.Join(catalogs, ", "))
	}
	documents[s.Version.String()+"/release-config.yaml"] = release
	files := s.Bundle.Files.Under(s.Version.String())
	for name, document := range documents {
		if files[name], err = yaml.Marshal(document); err != nil {
			return nil, err
		}
	}
	if there := s.Existing.Sub(s.Version.String()); len(there) > 0 && len(there.Changes(files.Sub(s.Version.String()))) > 0 {
		return nil, fmt.Errorf("the folder has another %s, and the repositories refuse a change to a bundle. If it was never submitted, delete it first", s.Version)
	}
	return files, nil
}

func (s Submission) checkMaintainers() error {
	for _, maintainer := range s.Bundle.CSV.Spec.Maintainers {
		if text.PlaceholderEmail(maintainer.Email) {
			return fmt.Errorf("the maintainer %s is a placeholder. Put your own contact under csv.maintainers in the config, and export from the project",
				maintainer.Email)
		}
	}
	return nil
}

func (s Submission) catalogs() (names []string, err error) {
	if s.Repository == OperatorHub {
		return []string{"latest"}, nil
	}
	for minor := oldestOpenShift; minor <= newestOpenShift; minor++ {
		if name := fmt.Sprint("v4.", minor); s.fits(minor) {
			names = append(names, name)
		}
	}
	if len(names) == 0 && s.Existing[ciFile] == nil {
		return nil, fmt.Errorf("%s needs Kubernetes %s, which is newer than OpenShift 4.%d has", s.Version, s.Bundle.CSV.Spec.MinKubeVersion, newestOpenShift)
	}
	return names, nil
}

func (s Submission) fits(openShiftMinor int) bool {
	floor, _ := semver.ParseTolerant(s.Bundle.CSV.Spec.MinKubeVersion) // none gives 0.0.0, which fits all
	return uint64(openShiftMinor+kubernetesLead) >= floor.Minor
}

// runsOn also takes a catalog newer than those that we know of, which the repository adds to ci.yaml itself.
func (s Submission) runsOn(catalog string) bool {
	var minor int
	if _, err := fmt.Sscanf(catalog, "v4.%d", &minor); err != nil {
		return s.Repository == OperatorHub
	}
	return s.Repository == OpenShift && s.fits(minor)
}

// edge joins the version to those submitted before it, which may be fewer than our own catalog has.
func (s Submission) edge() (graph.Entry, error) {
	submitted := map[version.Version]bool{}
	for name := range s.Existing {
		folder, _, _ := strings.Cut(name, "/")
		if v, err := version.Parse(folder); err == nil && v != s.Version {
			submitted[v] = true
		}
	}
	earlier := version.Sorted(slices.Collect(maps.Keys(submitted)))
	if _, again := s.Existing[s.Version.String()+"/release-config.yaml"]; again {
		earlier = slices.DeleteFunc(earlier, func(v version.Version) bool { return v.Compare(s.Version) > 0 })
	}
	if len(earlier) > 0 && earlier[len(earlier)-1].Compare(s.Version) > 0 {
		return graph.Entry{}, fmt.Errorf("the folder has %s already, so %s would be a second head of its channel", earlier[len(earlier)-1], s.Version)
	}
	if _, waiting := graph.Admit([]version.Version{s.Version}, earlier, s.Config.Catalog.AcceptGaps); len(waiting) > 0 {
		return graph.Entry{}, fmt.Errorf("upgrades would skip %s: submit that first", waiting[0].Missing)
	}
	channels := graph.Layout(s.Config.Package, append(earlier, s.Version)).Channels
	entries := channels[slices.IndexFunc(channels, func(c graph.Channel) bool { return c.Name == graph.ChannelsOf(s.Version)[0] })].Entries
	return entries[len(entries)-1], nil
}

// emptyTemplate has no bundle, because the repository builds the image and adds it as release-config.yaml says.
func (s Submission) emptyTemplate() catalogTemplate {
	listing := s.Config.CSV
	return catalogTemplate{basicTemplate, []declcfg.Package{{
		Schema: declcfg.SchemaPackage, Name: s.Config.Package, DefaultChannel: graph.ChannelsOf(s.Version)[0], Description: listing.Summary,
		Icon: &declcfg.Icon{Data: listing.Icon.Data, MediaType: listing.Icon.ImageType()},
	}}}
}
