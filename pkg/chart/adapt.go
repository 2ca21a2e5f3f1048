package chart

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

//go:embed all:templates
var driver embed.FS

const (
	settingsFile = "olm/settings.json"
	upstreamDir  = "upstream/"
	notice       = "This chart was changed by agones-olm to run under helm-operator: see templates/_run.tpl.\n" +
		"values.yaml and the files in templates/upstream differ from upstream's.\n"
)

// settings is what the templates that we add need to know about the chart.
type settings struct {
	// Templates maps each upstream template to where it now lies.
	Templates            map[string]string `json:"templates"`
	CertificateTemplates []string          `json:"certificateTemplates"`
	SharedSecrets        []string          `json:"sharedSecrets"`
	FixedValues          []fixedValue      `json:"fixedValues"`
	DroppedFiles         []droppedFile     `json:"droppedFiles"`
	DroppedDigests       []string          `json:"droppedDigests"`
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
	settings settings
}

// Adapt returns the operator's chart. The upstream files are left as they are.
func Adapt(upstream fileset.Set, v version.Version, cfg *config.Config) (fileset.Set, error) {
	if len(upstream.Sub("charts")) > 0 {
		return nil, errors.New("the chart has subcharts under charts/, which cannot be adapted")
	}

	a := &adaptation{
		cfg:      cfg,
		version:  v.Upstream(),
		files:    maps.Clone(upstream),
		settings: settings{Templates: map[string]string{}, SharedSecrets: cfg.Adapt.SharedSecrets, DroppedDigests: []string{}},
	}
	maps.DeleteFunc(a.files, func(name string, _ []byte) bool {
		return isCRDFile(name, cfg) || name == ".helmignore" || name == templatesDir+"NOTES.txt"
	})
	for _, step := range []func() error{
		a.applyEdits, a.correctSchema, a.dropFiles, a.keepCertificates, a.refuseVolatile, a.writeImageRules, a.setDefaults, a.addDriver,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return a.files, nil
}

// templates returns the paths of the template files, in order.
func (a *adaptation) templates() []string {
	return a.files.Sub("templates").Under("templates").Names()
}

func (a *adaptation) setDefaults() error {
	var values config.Values
	if err := yaml.Unmarshal(a.files["values.yaml"], &values); err != nil {
		return fmt.Errorf("values.yaml: %w", err)
	}
	// With our own key among the defaults, a chart whose schema forbids it fails here and not on a cluster.
	values = values.With("operator.rotateCertificates", "").Merged(a.cfg.CRDs.Values).Merged(a.cfg.Adapt.Defaults)
	if crdSwitch := a.cfg.CRDs.Switch; crdSwitch != "" {
		if _, found := values.Get(crdSwitch); !found {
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

// addDriver hides the upstream templates from Helm, and adds ours, which render them.
func (a *adaptation) addDriver() error {
	for _, file := range a.templates() {
		name := strings.TrimPrefix(file, templatesDir)
		hidden := upstreamDir + name
		if !isPartial(name) {
			hidden = path.Join(upstreamDir, path.Dir(name), "_"+path.Base(name))
			a.settings.Templates[name] = hidden
		}
		if _, taken := a.files[templatesDir+hidden]; taken {
			return fmt.Errorf("%s and another template would both become %s", file, hidden)
		}
		a.files[templatesDir+hidden] = a.files[file]
		delete(a.files, file)
	}
	ours, err := fileset.Read(driver)
	if err != nil {
		return err
	}
	maps.Copy(a.files, ours)
	if overlay := a.cfg.Adapt.Overlay.Data; len(overlay) > 0 {
		a.files[templatesDir+"_overlay.tpl"] = []byte(strings.ReplaceAll(string(overlay), "\r\n", "\n"))
	}
	a.files["olm/NOTICE"] = []byte(notice)
	a.files[settingsFile], err = json.MarshalIndent(a.settings, "", "  ")
	return err
}
