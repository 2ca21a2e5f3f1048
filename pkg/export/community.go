package export

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/text"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Repository is one of the two community repositories.
type Repository string

// The repositories, as --repository names them.
const (
	OperatorHub Repository = "operatorhub"
	OpenShift   Repository = "openshift"
)

const ciFile = "ci.yaml"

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
	files, ci, err := s.setUp()
	if err != nil {
		return nil, err
	}
	folder, err := s.folder(ci, edge)
	if err != nil {
		return nil, err
	}

	there := s.Existing.Sub(s.Version.String())
	if len(there) > 0 && len(there.Changes(folder)) > 0 {
		return nil, fmt.Errorf("the folder has another %s, and the repositories refuse a change to a bundle. "+
			"If it was never submitted, delete it first", s.Version)
	}

	maps.Copy(files, folder.Under(s.Version.String()))
	return files, nil
}

// setUp returns the operator's settings and, for a first submission, the files that hold them.
func (s Submission) setUp() (files fileset.Set, ci ciConfig, err error) {
	files = fileset.Set{}
	if existing, isSetUp := s.Existing[ciFile]; isSetUp {
		if err := yaml.Unmarshal(existing, &ci); err != nil {
			return nil, ci, fmt.Errorf("%s: %w", ciFile, err)
		}
		return files, ci, nil
	}

	if s.Repository == OperatorHub {
		ci.UpdateGraph = semverMode
	} else {
		files, err = s.setUpOpenShift(&ci)
		if err != nil {
			return nil, ci, err
		}
	}
	if len(s.Reviewers) == 0 {
		return nil, ci, errors.New("the first submission names who may approve later ones: give --reviewer GITHUB-USER")
	}

	ci.Reviewers = s.Reviewers
	files[ciFile], err = yaml.Marshal(ci)
	return files, ci, err
}

// folder returns the version's own files.
func (s Submission) folder(ci ciConfig, edge graph.Entry) (fileset.Set, error) {
	if s.Repository == OperatorHub {
		return s.operatorHubFolder(ci, edge)
	}
	return s.openShiftFolder(ci, edge)
}

func (s Submission) checkMaintainers() error {
	if len(s.Bundle.CSV.Spec.Maintainers) == 0 {
		return errors.New("the bundle names no maintainer, and the repositories require one. " +
			"Put your own contact under csv.maintainers in the config, and export from the project")
	}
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
	again := len(s.Existing.Sub(s.Version.String())) > 0
	if len(later) > 0 && !again {
		return graph.Entry{}, fmt.Errorf("the folder has %s already, so %s would be a second head of its channel",
			later[len(later)-1], s.Version)
	}

	_, waiting := graph.Releasable([]version.Version{s.Version}, earlier, s.Config.Catalog.AcceptGaps)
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
