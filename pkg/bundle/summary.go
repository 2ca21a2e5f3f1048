package bundle

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"unique"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/chart"
	"github.com/agones-operator/agones-olm/pkg/crd"
)

// Summary is what the rules about an upgrade edge read of the bundle at either end. A run keeps one for every version,
// and checks the edges once it knows which there are. So what neighbouring versions have in common is held only once.
type Summary struct {
	// Name is the CSV's.
	Name string
	// Dir, CSVFile and Archive are the bundle's folder, its CSV and its chart, as findings name them.
	Dir, CSVFile, Archive string

	// API is the resource that the operator watches, which a generated CSV lists before the chart's CRDs.
	API          v1alpha1.CRDDescription
	InstallModes []v1alpha1.InstallMode
	Deployments  []DeploymentSummary
	CRDs         []CRDSummary
	// Generated holds the keys under which the chart's passwords and the like are kept.
	Generated []string

	// clusterRules is JSON, because only comparable values can be shared.
	clusterRules unique.Handle[string]
	rendered     []unique.Handle[RenderedObject]
}

// DeploymentSummary is what an upgrade cannot change of one of the CSV's Deployments.
type DeploymentSummary struct {
	Name     string
	Selector *metav1.LabelSelector
}

// CRDSummary is one of a bundle's CRDs. File is relative to the bundle.
type CRDSummary struct {
	Name, File string
	crd.Packed
}

// RenderedObject is the outline of a chart.Object.
type RenderedObject struct {
	Template, Kind, Name string
	Resource             schema.GroupResource
	Selector             string
	IsHook               bool

	// immutable is JSON, because only comparable values can be shared.
	immutable string
}

// Immutable is the chart.Object's.
func (o RenderedObject) Immutable() map[string]string {
	var digests map[string]string
	_ = json.Unmarshal([]byte(o.immutable), &digests) // Summary wrote it
	return digests
}

func (o RenderedObject) String() string { return o.Kind + " " + o.Name }

// NewSummary summarizes anyone's bundle.
func NewSummary(csv *v1alpha1.ClusterServiceVersion, crds []CRDSummary) *Summary {
	s := &Summary{Name: csv.Name, InstallModes: csv.Spec.InstallModes, CRDs: crds}
	if owned := csv.Spec.CustomResourceDefinitions.Owned; len(owned) > 0 {
		s.API = v1alpha1.CRDDescription{Name: owned[0].Name, Version: owned[0].Version, Kind: owned[0].Kind, Resources: owned[0].Resources}
	}

	install := csv.Spec.InstallStrategy.StrategySpec
	for _, d := range install.DeploymentSpecs {
		s.Deployments = append(s.Deployments, DeploymentSummary{Name: d.Name, Selector: d.Spec.Selector})
	}

	var rules []rbacv1.PolicyRule
	for _, permission := range install.ClusterPermissions {
		rules = append(rules, permission.Rules...)
	}
	encoded, _ := json.Marshal(rules) // a rule holds only text
	s.clusterRules = unique.Make(string(encoded))
	return s
}

// Summary summarizes a bundle that New wrote. It reads only the CSV and Files. analysis is nil if the chart is not at hand.
func (b *Bundle) Summary(dir, archive string, analysis *chart.Analysis) *Summary {
	s := NewSummary(b.CSV, nil)
	s.Dir, s.CSVFile, s.Archive = dir, dir, archive
	for _, file := range b.Files.Names() {
		if name, isCRD := strings.CutSuffix(path.Base(file), crdSuffix); isCRD {
			s.CRDs = append(s.CRDs, CRDSummary{Name: name, File: file, Packed: crd.Pack(b.Files[file])})
		}
		if strings.HasSuffix(file, csvSuffix) {
			s.CSVFile = path.Join(dir, file)
		}
	}
	if analysis == nil {
		return s
	}

	// The objects say more than the CSV's list of their kinds.
	s.API.Resources = nil
	s.Generated = analysis.Generated
	s.rendered = make([]unique.Handle[RenderedObject], len(analysis.Objects))
	for i, o := range analysis.Objects {
		immutable, _ := json.Marshal(o.Immutable) // it holds only text
		s.rendered[i] = unique.Make(RenderedObject{
			Template: o.Template, Kind: o.GVK.Kind, Name: o.Name, Resource: o.Resource(), Selector: o.Selector, IsHook: o.Hook != "",
			immutable: string(immutable),
		})
	}
	return s
}

// ClusterRules returns the operator's cluster-wide permissions.
func (s *Summary) ClusterRules() []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	_ = json.Unmarshal([]byte(s.clusterRules.Value()), &rules) // NewSummary wrote it
	return rules
}

// Rendered returns what the chart renders under every profile, or nothing if the chart was not at hand.
func (s *Summary) Rendered() []RenderedObject {
	objects := make([]RenderedObject, len(s.rendered))
	for i, handle := range s.rendered {
		objects[i] = handle.Value()
	}
	return objects
}

// CRD returns the zero value if the bundle has none of that name.
func (s *Summary) CRD(name string) CRDSummary {
	for _, c := range s.CRDs {
		if c.Name == name {
			return c
		}
	}
	return CRDSummary{}
}

// HasSameCRDs reports whether two bundles' CRDs differ at most in their metadata.
func (s *Summary) HasSameCRDs(other *Summary) bool {
	return slices.EqualFunc(s.CRDs, other.CRDs, func(a, b CRDSummary) bool { return a.HasSameSpec(b.Packed) })
}
