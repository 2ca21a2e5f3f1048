package export

import (
	"fmt"
	"maps"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
)

const (
	releaseFile   = "release-config.yaml"
	basicTemplate = "olm.template.basic"
)

// setUpOpenShift turns file-based catalogs on, and returns their templates.
func (s Submission) setUpOpenShift(ci *ciConfig) (fileset.Set, error) {
	catalogs := s.catalogs()
	if len(catalogs) == 0 {
		return nil, fmt.Errorf("%s needs Kubernetes %s, which is newer than OpenShift %s has",
			s.Version, s.Bundle.CSV.Spec.MinKubeVersion, newestOpenShift)
	}
	template, err := yaml.Marshal(s.emptyTemplate())
	if err != nil {
		return nil, err
	}

	ci.FBC.Enabled = true
	ci.FBC.Promotion = "review-needed"

	// Each catalog has its own template, so that a later version can leave out an OpenShift that is too old for it.
	templates := fileset.Set{}
	for _, catalog := range catalogs {
		mapping := catalogMapping{Template: catalog + ".yaml", Catalogs: []string{catalog}, Type: basicTemplate}
		ci.FBC.Mappings = append(ci.FBC.Mappings, mapping)
		templates["catalog-templates/"+mapping.Template] = template
	}
	return templates, nil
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

// openShiftFolder adds the version to each template of ci.yaml that feeds only catalogs which it can go in.
func (s Submission) openShiftFolder(ci ciConfig, edge graph.Entry) (fileset.Set, error) {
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

	text, err := yaml.Marshal(release)
	folder := maps.Clone(s.Bundle.Files)
	folder[releaseFile] = text
	return folder, err
}
