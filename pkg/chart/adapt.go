package chart

import (
	"errors"
	"fmt"
	"maps"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

const settingsFile = "olm/settings.json"

// settings is what the templates that we add need to know about the chart.
type settings struct {
	// Templates maps each upstream template of the chart itself to where it now lies.
	Templates            map[string]string `json:"templates"`
	CertificateTemplates []string          `json:"certificateTemplates"`
	SharedSecrets        []string          `json:"sharedSecrets"`
	FixedValues          []fixedValue      `json:"fixedValues"`
	DroppedFiles         []droppedFile     `json:"droppedFiles"`
	DroppedDigests       []string          `json:"droppedDigests"`

	// The rest is for the second driver.
	Driver int `json:"driver,omitempty"`
	// Places are in the order in which Helm renders them.
	Places []place `json:"places,omitempty"`
	// CRDs are those of the bundle. TakesCRDs says that a template which stays may render them too.
	CRDs      []bundledCRD `json:"crds,omitempty"`
	TakesCRDs bool         `json:"takesCRDs,omitempty"`
	// Services are those that the CRDs' conversion webhooks call.
	Services []calledService `json:"services,omitempty"`
	// CountsRevisions says that a template reads the release's revision, or whether it is an install.
	CountsRevisions bool `json:"countsRevisions,omitempty"`
	// UsesOperatorKey says that upstream has values of its own under "operator".
	UsesOperatorKey bool `json:"usesOperatorKey,omitempty"`
}

type fixedValue struct {
	Path   string `json:"path"`
	Value  any    `json:"value"`
	Reason string `json:"reason"`
}

// adaptation is a chart on its way from upstream's to the operator's.
type adaptation struct {
	cfg      *config.Config
	version  version.Version
	files    fileset.Set
	parts    []charttree.Part
	settings settings
	// definitions renders upstream's CRDs, at most once.
	definitions func() (definitions, error)
}

// Adapt returns the operator's chart. The upstream files are left as they are.
func Adapt(upstream fileset.Set, v version.Version, cfg *config.Config) (fileset.Set, error) {
	a, err := adapt(upstream, v, cfg)
	if err != nil {
		return nil, err
	}
	return a.files, nil
}

// Split returns what Adapt and CRDs do, in less time than the two.
func Split(upstream fileset.Set, v version.Version, cfg *config.Config) (fileset.Set, []crd.CRD, error) {
	a, err := adapt(upstream, v, cfg)
	if err != nil {
		return nil, nil, err
	}
	found, err := a.definitions()
	return a.files, found.crds, err
}

func adapt(upstream fileset.Set, v version.Version, cfg *config.Config) (*adaptation, error) {
	a, err := newAdaptation(upstream, v, cfg)
	if err != nil {
		return nil, err
	}
	a.chooseDriver()
	maps.DeleteFunc(a.files, a.isLeftOut)

	for _, step := range []func() error{
		a.correctSchema, a.openSchemas, a.dropFiles, a.keepCertificates, a.keepGenerated,
		a.writeImageRules, a.setDefaults, a.noteCRDs, a.addDriver,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// newAdaptation goes as far as the operator's chart and the bundle's CRDs have their source in common.
func newAdaptation(upstream fileset.Set, v version.Version, cfg *config.Config) (*adaptation, error) {
	files, err := charttree.Unpack(upstream)
	if err != nil {
		return nil, err
	}
	parts, err := charttree.Parts(files)
	if err != nil {
		return nil, err
	}
	if parts[0].IsLibrary() {
		return nil, errors.New("it is a library chart, which installs nothing. Take a chart that uses it")
	}

	a := &adaptation{
		cfg:      cfg,
		version:  v.Upstream(),
		files:    files,
		parts:    parts,
		settings: settings{Templates: map[string]string{}, SharedSecrets: cfg.Adapt.SharedSecrets, DroppedDigests: []string{}},
	}
	if err := a.applyEdits(); err != nil {
		return nil, err
	}
	search := crdSearch{cfg: cfg, version: a.version, files: maps.Clone(a.files), hasSubcharts: len(parts) > 1}
	a.definitions = sync.OnceValues(search.run)
	return a, nil
}

// templates returns the paths of the template files, in order.
func (a *adaptation) templates() []string { return charttree.Templates(a.files) }

func (a *adaptation) setDefaults() error {
	var values config.Values
	if err := yaml.Unmarshal(a.files["values.yaml"], &values); err != nil {
		return fmt.Errorf("values.yaml: %w", err)
	}
	own, usesKey := values["operator"]
	if _, isMap := own.(map[string]any); own != nil && !isMap {
		return errors.New("values.yaml: operator is not a mapping, and the resource keeps its own settings under that key. Rename it in the chart")
	}
	a.settings.UsesOperatorKey = usesKey && a.settings.Driver == secondDriver

	// With our own key among the defaults, a chart whose schema still forbids it fails here and not on a cluster.
	values = values.With("operator.rotateCertificates", "").Merged(a.cfg.CRDs.Values).Merged(a.cfg.Adapt.Defaults)
	if crdSwitch := a.cfg.CRDs.Switch; crdSwitch != "" {
		if _, found := values.Get(crdSwitch); !found && len(a.parts) == 1 {
			return fmt.Errorf("values.yaml has no %s: correct crds.switch in the config", crdSwitch)
		}
		values = values.With(crdSwitch, false)
		a.settings.FixedValues = append(a.settings.FixedValues, fixedValue{crdSwitch, false,
			"the CRDs come with the operator, so that no Helm failure can delete them. Take it out of the spec"})
	}
	for _, shaping := range a.cfg.CRDs.ShapedBy {
		if value, found := values.Get(shaping); found {
			a.settings.FixedValues = append(a.settings.FixedValues, fixedValue{shaping, value,
				"it only shapes the CRDs, which come with the operator. Take it out of the spec, and set it under crds.values in the config that builds the operator"})
		}
	}
	var err error
	a.files["values.yaml"], err = yaml.Marshal(values)
	return err
}
