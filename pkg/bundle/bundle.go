// Package bundle writes and reads OLM bundles in the registry+v1 format.
package bundle

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/manifest"
	"github.com/agones-operator/agones-olm/pkg/operator"
	"github.com/agones-operator/agones-olm/pkg/version"
)

const (
	annotationsFile = "metadata/annotations.yaml"
	csvSuffix       = ".clusterserviceversion.yaml"
	crdSuffix       = ".crd.yaml"
)

// Input is everything that a bundle is made from.
type Input struct {
	Config  *config.Config
	Version version.Version
	// Date is when upstream published the chart.
	Date     time.Time
	Analysis *chart.Analysis
	// CRDs are the chart's.
	CRDs          []crd.CRD
	OperatorImage string
	// Architectures are those that OperatorImage is built for. None stands for amd64 and arm64.
	Architectures []string
}

// Bundle is one version's files, with the parts that other stages look at.
type Bundle struct {
	CSV *v1alpha1.ClusterServiceVersion
	// CRDs has the operator's own as well as the chart's.
	CRDs  []crd.CRD
	Files fileset.Set
}

type annotations struct {
	Annotations map[string]string `json:"annotations"`
}

// New makes a bundle.
func New(in Input) (*Bundle, error) {
	csv, err := newCSV(in)
	if err != nil {
		return nil, err
	}
	own, err := ownCRD(in.Config)
	if err != nil {
		return nil, err
	}
	files, err := filesBesideCRDs(in, csv)
	if err != nil {
		return nil, err
	}

	crds := append([]crd.CRD{own}, in.CRDs...)
	for _, c := range crds {
		name := "manifests/" + c.Name + crdSuffix
		if _, twice := files[name]; twice {
			return nil, fmt.Errorf("the CRD %s is defined twice", c.Name)
		}
		files[name] = c.Text
	}
	return &Bundle{CSV: csv, CRDs: crds, Files: files}, nil
}

// Running returns the bundle that New would make of in, which differs from b's input only in the operator's image.
func (b *Bundle) Running(in Input) (*Bundle, error) {
	csv, err := newCSV(in)
	if err != nil {
		return nil, err
	}
	files := maps.Clone(b.Files)
	files[csvFile(in.Config)], err = manifest.Marshal(csv)
	return &Bundle{CSV: csv, CRDs: b.CRDs, Files: files}, err
}

func csvFile(cfg *config.Config) string { return "manifests/" + cfg.Package + csvSuffix }

// ownCRD returns the operator's CRD in the same form as the chart's.
func ownCRD(cfg *config.Config) (crd.CRD, error) {
	text, err := manifest.Marshal(operator.CRD(cfg))
	if err != nil {
		return crd.CRD{}, fmt.Errorf("writing the operator's CRD: %w", err)
	}
	return crd.Parse(text)
}

func filesBesideCRDs(in Input, csv *v1alpha1.ClusterServiceVersion) (fileset.Set, error) {
	cfg := in.Config
	service := operator.MetricsService(cfg)
	reader := operator.MetricsReader(cfg)
	objects := map[string]any{
		csvFile(cfg): csv,
		"manifests/" + service.Name + ".service.yaml":    service,
		"manifests/" + reader.Name + ".clusterrole.yaml": reader,
		"tests/scorecard/config.yaml":                    scorecardConfig(),
		annotationsFile:                                  newAnnotations(cfg, in.Version),
	}

	files := fileset.Set{}
	for name, object := range objects {
		text, err := manifest.Marshal(object)
		if err != nil {
			return nil, fmt.Errorf("writing %s: %w", name, err)
		}
		files[name] = text
	}
	return files, nil
}

func newAnnotations(cfg *config.Config, v version.Version) annotations {
	const prefix = "operators.operatorframework.io."
	a := map[string]string{
		prefix + "bundle.mediatype.v1": "registry+v1",
		prefix + "bundle.manifests.v1": "manifests/",
		prefix + "bundle.metadata.v1":  "metadata/",
		prefix + "bundle.package.v1":   cfg.Package,
		prefix + "bundle.channels.v1":  strings.Join(graph.ChannelsOf(v), ","),
		prefix + "test.mediatype.v1":   "scorecard+v1",
		prefix + "test.config.v1":      "tests/scorecard/",
	}
	if v.Pre == "" {
		a[prefix+"bundle.channel.default.v1"] = graph.Stable
	}
	return annotations{a}
}

// Labels returns the labels that the bundle's image must carry: its annotations.
func Labels(files fileset.Set) (map[string]string, error) {
	var a annotations
	if err := yaml.Unmarshal(files[annotationsFile], &a); err != nil {
		return nil, fmt.Errorf("%s: %w", annotationsFile, err)
	}
	return a.Annotations, nil
}
