package fbc

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"github.com/operator-framework/operator-registry/pkg/image"
	"github.com/operator-framework/operator-registry/pkg/registry"
	"github.com/sirupsen/logrus"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/graph"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// Rendered is a bundle, ready to join a catalog.
type Rendered struct {
	Package string
	// Entry has the edges that its CSV states.
	Entry graph.Entry
	// Channels and DefaultChannel are those of its annotations.
	Channels       []string
	DefaultChannel string
	// Labels are those that its image needs.
	Labels map[string]string

	csv *v1alpha1.ClusterServiceVersion
	// properties describe it, and objects are its manifests.
	properties, objects []property.Property
	related             []declcfg.RelatedImage
	deployed            []string
}

// opm's parser says through this logger which optional files a bundle lacks.
var silenceParser = sync.OnceFunc(func() { logrus.SetOutput(io.Discard) })

// Render reads a bundle's files with opm's own parser, which takes only a folder.
func Render(files fileset.Set) (r *Rendered, err error) {
	scratch, err := os.MkdirTemp("", "agones-olm-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	dir := filepath.Join(scratch, "bundle")
	if err := files.WriteDir(dir); err != nil {
		return nil, err
	}

	silenceParser()
	input, err := registry.NewImageInput(image.SimpleReference(""), dir)
	if err == nil {
		r, err = describe(input.Bundle)
	}
	if err != nil {
		return nil, fmt.Errorf("opm cannot read the bundle: %w", err)
	}
	r.Labels = labelsIn(files.Sub("metadata"))
	return r, nil
}

// labelsIn returns the annotations as they are spelt. opm finds them in a file of any name.
func labelsIn(metadata fileset.Set) map[string]string {
	labels := map[string]string{}
	for _, name := range metadata.Names() {
		root, err := yamldoc.ParseOne(metadata[name])
		if err != nil {
			continue
		}
		if annotations := yamldoc.Get(root, "annotations"); annotations != nil && annotations.Kind == yaml.MappingNode {
			for pair := range slices.Chunk(annotations.Content, 2) {
				labels[pair[0].Value] = pair[1].Value
			}
			break
		}
	}
	return labels
}

func describe(b *registry.Bundle) (*Rendered, error) {
	r := &Rendered{Package: b.Package, DefaultChannel: b.Annotations.DefaultChannelName, csv: &v1alpha1.ClusterServiceVersion{}}
	for _, name := range b.Channels {
		if name := strings.TrimSpace(name); name != "" {
			r.Channels = append(r.Channels, name)
		}
	}

	objects, properties, err := registry.ObjectsAndPropertiesFromBundle(b)
	if err != nil {
		return nil, err
	}
	for _, p := range properties {
		if p.Type == property.TypeBundleObject {
			r.objects = append(r.objects, p)
		} else {
			r.properties = append(r.properties, p)
		}
	}

	i := slices.IndexFunc(b.Objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == v1alpha1.ClusterServiceVersionKind })
	if err := json.Unmarshal([]byte(objects[i]), r.csv); err != nil {
		return nil, err
	}
	r.Entry = graph.EntryOf(r.csv)
	for _, related := range r.csv.Spec.RelatedImages {
		r.related = append(r.related, declcfg.RelatedImage{Name: related.Name, Image: related.Image})
	}
	for _, deployment := range r.csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
		pod := deployment.Spec.Template.Spec
		for _, container := range slices.Concat(pod.Containers, pod.InitContainers) {
			r.deployed = append(r.deployed, container.Image)
		}
	}
	return r, nil
}

// Blob is what "opm render" gives for the bundle in that image. Without objects, it has olm.csv.metadata in their place.
func (r *Rendered) Blob(bundleImage string, withObjects bool) declcfg.Bundle {
	listing := r.objects
	if !withObjects {
		listing = []property.Property{property.MustBuildCSVMetadata(*r.csv)}
	}

	related := slices.Clone(r.related)
	for _, name := range append([]string{bundleImage}, r.deployed...) {
		if !slices.ContainsFunc(related, func(known declcfg.RelatedImage) bool { return known.Image == name }) {
			related = append(related, declcfg.RelatedImage{Image: name})
		}
	}
	slices.SortFunc(related, func(a, b declcfg.RelatedImage) int { return cmp.Compare(a.Image, b.Image) })

	return declcfg.Bundle{
		Schema:        declcfg.SchemaBundle,
		Name:          r.Entry.Name,
		Package:       r.Package,
		Image:         bundleImage,
		Properties:    slices.Concat(r.properties, listing),
		RelatedImages: related,
	}
}

// icon is nil where the CSV has none that can be read.
func (r *Rendered) icon() *declcfg.Icon {
	for _, icon := range r.csv.Spec.Icon {
		if data, err := base64.StdEncoding.DecodeString(icon.Data); err == nil && len(data) > 0 && icon.MediaType != "" {
			return &declcfg.Icon{Data: data, MediaType: icon.MediaType}
		}
	}
	return nil
}
