package trial

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// maxFiles is the limit on what is unpacked of an image.
const maxFiles = 512 << 20

// contents is a Build whose bundle has been read.
type contents struct {
	Build
	files fileset.Set
	csv   *v1alpha1.ClusterServiceVersion
	// crds holds each definition as JSON, by its name.
	crds fileset.Set
	// apis has the version of each in which objects can be read with no conversion.
	apis []kube.API
}

func read(b Build) (*contents, error) {
	files, err := oci.FilesIn(b.Bundle, maxFiles, load.ManifestsDir)
	if err != nil {
		return nil, fmt.Errorf("reading the bundle of %s: %w", b.Version, err)
	}

	c := &contents{Build: b, files: files, crds: fileset.Set{}}
	for _, name := range files.Names() {
		if err := c.add(files[name]); err != nil {
			return nil, fmt.Errorf("%s in the bundle of %s: %w", name, b.Version, err)
		}
	}
	if c.csv == nil {
		return nil, fmt.Errorf("the bundle of %s has no ClusterServiceVersion", b.Version)
	}
	return c, nil
}

// add takes a file's first document, as OLM does.
func (c *contents) add(text []byte) error {
	documents, err := yamldoc.Parse(text)
	if err != nil || len(documents) == 0 {
		return err
	}
	data, err := yamldoc.JSON(documents[0])
	if err != nil {
		return err
	}
	var header metav1.TypeMeta
	if err := json.Unmarshal(data, &header); err != nil {
		return err
	}

	switch header.Kind {
	case "CustomResourceDefinition":
		return c.addCRD(data)
	case v1alpha1.ClusterServiceVersionKind:
		return json.Unmarshal(data, &c.csv)
	}
	return nil
}

func (c *contents) addCRD(data []byte) error {
	// The real type would decode the schemas too, which are most of a bundle.
	var definition struct {
		Spec struct {
			Group    string
			Names    struct{ Plural, Kind string }
			Versions []struct {
				Name            string
				Served, Storage bool
			}
		}
	}
	if err := json.Unmarshal(data, &definition); err != nil {
		return err
	}

	spec := definition.Spec
	c.crds[spec.Names.Plural+"."+spec.Group] = data
	for _, each := range spec.Versions {
		if each.Served && each.Storage {
			c.apis = append(c.apis, kube.NewAPI(spec.Group, each.Name, spec.Names.Plural, spec.Names.Kind))
		}
	}
	return nil
}

// examples returns the objects that the CSV offers as a start.
func (c *contents) examples() ([]*unstructured.Unstructured, error) {
	var examples []*unstructured.Unstructured
	if text := c.csv.Annotations[load.ExamplesKey]; text != "" {
		if err := json.Unmarshal([]byte(text), &examples); err != nil {
			return nil, fmt.Errorf("the %s of %s: %w", load.ExamplesKey, c.csv.Name, err)
		}
	}
	return examples, nil
}

// ends are the builds of a case. In the test of one build, both are that one.
type ends struct{ from, to *contents }

// readEnds spares the reading of what the case before has read.
func readEnds(c Case, before ends) (ends, error) {
	readOnce := func(b Build) (*contents, error) {
		for _, known := range []*contents{before.from, before.to} {
			if known != nil && known.Version == b.Version {
				return known, nil
			}
		}
		return read(b)
	}

	to, toErr := readOnce(c.To)
	if c.From == nil {
		return ends{to, to}, toErr
	}
	from, fromErr := readOnce(*c.From)
	return ends{from, to}, errors.Join(fromErr, toErr)
}

func (e ends) isUpgrade() bool { return e.from != e.to }
