package export

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	releaseFile   = "release-config.yaml"
	basicTemplate = "olm.template.basic"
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
		return nil, fmt.Errorf("the community repositories name a bundle's folder after its upstream version, "+
			"so they cannot take the rebuild %s", s.Version)
	}
	if err := s.checkMaintainers(); err != nil {
		return nil, err
	}

	edge, err := s.edge()
	if err != nil {
		return nil, err
	}
	files, err := s.setUpFiles()
	if err != nil {
		return nil, err
	}
	ci := s.Existing[ciFile]
	if s.isFirst() {
		ci = files[ciFile]
	}
	release, err := s.releaseConfig(ci, edge)
	if err != nil {
		return nil, err
	}

	folder := maps.Clone(s.Bundle.Files)
	folder[releaseFile] = release
	there := s.Existing.Sub(s.Version.String())
	if len(there) > 0 && len(there.Changes(folder)) > 0 {
		return nil, fmt.Errorf("the folder has another %s, and the repositories refuse a change to a bundle. "+
			"If it was never submitted, delete it first", s.Version)
	}

	maps.Copy(files, folder.Under(s.Version.String()))
	return files, nil
}

func (s Submission) isFirst() bool {
	_, setUp := s.Existing[ciFile]
	return !setUp
}

// setUpFiles returns ci.yaml and the catalog templates, which only a first submission has.
func (s Submission) setUpFiles() (fileset.Set, error) {
	files := fileset.Set{}
	if !s.isFirst() {
		return files, nil
	}

	catalogs := s.catalogs()
	if len(catalogs) == 0 {
		return nil, fmt.Errorf("%s needs Kubernetes %s, which is newer than OpenShift 4.%d has",
			s.Version, s.Bundle.CSV.Spec.MinKubeVersion, newestOpenShift)
	}
	if len(s.Reviewers) == 0 {
		return nil, errors.New("the first submission names who may approve later ones: give --reviewer GITHUB-USER")
	}
	template, err := yaml.Marshal(s.emptyTemplate())
	if err != nil {
		return nil, err
	}

	ci := ciConfig{Reviewers: s.Reviewers}
	ci.FBC.Enabled = true
	ci.FBC.Promotion = "review-needed"
	// Each catalog has its own template, so that a later version can leave out an OpenShift that is too old for it.
	for _, catalog := range catalogs {
		mapping := catalogMapping{Template: catalog + ".yaml", Catalogs: []string{catalog}, Type: basicTemplate}
		ci.FBC.Mappings = append(ci.FBC.Mappings, mapping)
		files["catalog-templates/"+mapping.Template] = template
	}

	files[ciFile], err = yaml.Marshal(ci)
	return files, err
}

// releaseConfig adds the version to each template of ci.yaml that feeds only catalogs which it can go in.
func (s Submission) releaseConfig(ciText []byte, edge graph.Entry) ([]byte, error) {
	var ci ciConfig
	if err := yaml.Unmarshal(ciText, &ci); err != nil {
		return nil, fmt.Errorf("%s: %w", ciFile, err)
	}

	var release releaseConfig
	for _, mapping := range ci.FBC.Mappings {
		if !s.runsOnAll(mapping.Catalogs) {
			continue
		}
		release.Templates = append(release.Templates, releaseEntry{
			Template:  mapping.Template,
			Channels:  graph.ChannelsOf(s.Version),
			Replaces:  edge.Replaces,
			SkipRange: edge.SkipRange,
		})
	}

	if len(release.Templates) == 0 {
		return nil, fmt.Errorf("%s maps no template to only the catalogs that %s can go in: %s",
			ciFile, s.Version, strings.Join(s.catalogs(), ", "))
	}
	return yaml.Marshal(release)
}

func (s Submission) checkMaintainers() error {
	for _, maintainer := range s.Bundle.CSV.Spec.Maintainers {
		if text.PlaceholderEmail(maintainer.Email) {
			return fmt.Errorf("the maintainer %s is a placeholder. "+
				"Put your own contact under csv.maintainers in the config, and export from the project", maintainer.Email)
		}
	}
	return nil
}

// edge joins the version to those submitted before it, which may be fewer than our own catalog has.
func (s Submission) edge() (graph.Entry, error) {
	earlier, later := s.neighbours()
	_, again := s.Existing[s.Version.String()+"/"+releaseFile]
	if len(later) > 0 && !again {
		return graph.Entry{}, fmt.Errorf("the folder has %s already, so %s would be a second head of its channel",
			later[len(later)-1], s.Version)
	}

	_, waiting := graph.Admit([]version.Version{s.Version}, earlier, s.Config.Catalog.AcceptGaps)
	if len(waiting) > 0 {
		return graph.Entry{}, fmt.Errorf("upgrades would skip %s: submit that first", waiting[0].Missing)
	}

	layout := graph.Layout(s.Config.Package, append(earlier, s.Version))
	channel, err := layout.Channel(graph.ChannelsOf(s.Version)[0])
	if err != nil {
		return graph.Entry{}, err
	}
	return channel.Entries[len(channel.Entries)-1], nil
}

// neighbours returns the folder's other versions, oldest first.
func (s Submission) neighbours() (earlier, later []version.Version) {
	submitted := map[version.Version]bool{}
	for name := range s.Existing {
		folder, _, _ := strings.Cut(name, "/")
		if v, err := version.Parse(folder); err == nil {
			submitted[v] = true
		}
	}

	for _, v := range slices.SortedFunc(maps.Keys(submitted), version.Version.Compare) {
		switch order := v.Compare(s.Version); {
		case order < 0:
			earlier = append(earlier, v)
		case order > 0:
			later = append(later, v)
		}
	}
	return earlier, later
}

// emptyTemplate has no bundle, because the repository builds the image and adds it as release-config.yaml says.
func (s Submission) emptyTemplate() catalogTemplate {
	listing := s.Config.CSV
	pkg := declcfg.Package{
		Schema:         declcfg.SchemaPackage,
		Name:           s.Config.Package,
		DefaultChannel: graph.ChannelsOf(s.Version)[0],
		Description:    listing.Summary,
		Icon:           &declcfg.Icon{Data: listing.Icon.Data, MediaType: listing.Icon.ImageType()},
	}
	return catalogTemplate{Schema: basicTemplate, Entries: []declcfg.Package{pkg}}
}
