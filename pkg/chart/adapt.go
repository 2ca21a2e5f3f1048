package chart

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

const (
	noticeFile = "olm/NOTICE"
	notice     = "agones-olm has changed this chart for an operator: values.yaml, the schema and some templates may differ from upstream's.\n"
)

// adaptation is a chart on its way from upstream's to the operator's.
type adaptation struct {
	cfg      *config.Config
	version  version.Version
	files    fileset.Set
	parts    []charttree.Part
	settings render.Settings
	// definitions renders upstream's CRDs, at most once.
	definitions func() (definitions, error)
}

// Adapt returns the operator's chart. The upstream files are left as they are.
func Adapt(upstream fileset.Set, v version.Version, cfg *config.Config) (fileset.Set, error) {
	adapted, _, err := Split(upstream, v, cfg)
	return adapted, err
}

// Split returns the operator's chart and the bundle's CRDs. The upstream files are left as they are.
func Split(upstream fileset.Set, v version.Version, cfg *config.Config) (fileset.Set, []crd.CRD, error) {
	a, err := newAdaptation(upstream, v, cfg)
	if err != nil {
		return nil, nil, err
	}

	for _, step := range []func() error{
		a.checkDrops, a.leaveOut, a.correctSchema, a.openSchemas, a.dropFiles, a.nameCertificates,
		a.renameImages, a.setDefaults, a.noteCRDs, a.installCRDExtras, a.addOwnFiles,
	} {
		if err := step(); err != nil {
			return nil, nil, err
		}
	}

	found, err := a.definitions()
	return a.files, found.crds, err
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

	a := &adaptation{cfg: cfg, version: v.Upstream(), files: files, parts: parts}
	a.settings = render.Settings{
		Resource: ResourceOf(cfg), Package: cfg.Package, SharedSecrets: cfg.Adapt.SharedSecrets,
		TagValue: cfg.Chart.TagValue, SkippedMinors: v.Line().GapBefore(cfg.Catalog.AcceptGaps),
	}
	if err := a.applyEdits(); err != nil {
		return nil, err
	}

	search := crdSearch{cfg: cfg, version: a.version, files: maps.Clone(a.files), hasSubcharts: len(parts) > 1}
	a.definitions = sync.OnceValues(search.run)
	return a, nil
}

// ResourceOf names the kind that the config's operator serves.
func ResourceOf(cfg *config.Config) render.Resource {
	return render.Resource{Group: cfg.API.Group, Version: cfg.API.Version, Kind: cfg.API.Kind}
}

// templates returns the paths of the template files, in order.
func (a *adaptation) templates() []string { return charttree.Templates(a.files) }

func (a *adaptation) nameCertificates() error {
	for _, c := range a.cfg.Adapt.Certificates {
		if c.Versions.Spans(a.version) {
			named := render.Certificate{Name: c.Name, Template: c.Template, Variable: c.Variable, Restarts: c.Restarts}
			a.settings.Certificates = append(a.settings.Certificates, named)
			a.settings.CountingTemplates = a.cfg.Adapt.Generated
		}
	}
	return nil
}

func (a *adaptation) setDefaults() error {
	var values config.Values
	if err := yaml.Unmarshal(a.files["values.yaml"], &values); err != nil {
		return fmt.Errorf("values.yaml: %w", err)
	}

	own, usesKey := values["operator"]
	if _, isMap := own.(map[string]any); own != nil && !isMap {
		return errors.New("values.yaml: operator is not a mapping, and the resource keeps its own settings under that key. Rename it in the chart")
	}
	a.settings.UsesOperatorKey = usesKey

	// With our own key among the defaults, a chart whose schema still forbids it fails here and not on a cluster.
	values = values.With("operator.rotateCertificates", "").Merged(a.cfg.CRDs.Values).Merged(a.cfg.Adapt.Defaults)

	if crdSwitch := a.cfg.CRDs.Switch; crdSwitch != "" {
		if _, found := values.Get(crdSwitch); !found && len(a.parts) == 1 {
			return fmt.Errorf("values.yaml has no %s: correct crds.switch in the config", crdSwitch)
		}
		values = values.With(crdSwitch, false)
		a.fix(crdSwitch, false, "the CRDs come with the operator, so that no Helm failure can delete them. Take it out of the spec")
	}
	for _, shaping := range a.cfg.CRDs.ShapedBy {
		if value, found := values.Get(shaping); found {
			a.fix(shaping, value, "it only shapes the CRDs, which come with the operator. "+
				"Take it out of the spec, and set it under crds.values in the config that builds the operator")
		}
	}

	var err error
	a.files["values.yaml"], err = yaml.Marshal(values)
	return err
}

func (a *adaptation) fix(path string, value any, reason string) {
	a.settings.FixedValues = append(a.settings.FixedValues, render.FixedValue{Path: path, Value: value, Reason: reason})
}

func (a *adaptation) addOwnFiles() error {
	if overlay := a.cfg.Adapt.Overlay.Data; len(overlay) > 0 {
		a.files[render.OverlayFile] = bytes.ReplaceAll(overlay, []byte("\r\n"), []byte("\n"))
	}
	a.files[noticeFile] = []byte(notice)
	return storeSettings(a.files, a.settings)
}

func storeSettings(files fileset.Set, settings render.Settings) (err error) {
	files[render.SettingsFile], err = json.MarshalIndent(settings, "", "  ")
	return err
}
