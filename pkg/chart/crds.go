package chart

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/charttree"
	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/crd"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// ErrObsolete says that a chart cannot run on today's Kubernetes.
var ErrObsolete = errors.New("the CRDs use apiextensions.k8s.io/v1beta1, which Kubernetes removed in 1.22")

// Obsolete reports whether the upstream chart is one of those that ErrObsolete describes.
func Obsolete(files fileset.Set, cfg *config.Config) bool {
	for name, data := range files {
		if isCRDFile(name, cfg) && bytes.Contains(data, []byte("apiVersion: apiextensions.k8s.io/v1beta1")) {
			return true
		}
	}
	return false
}

// CRDs renders the upstream chart's CRDs for the bundle, in order of name.
func CRDs(files fileset.Set, cfg *config.Config) ([]crd.CRD, error) {
	var metadata struct {
		Version version.Version `json:"version"`
	}
	_ = yaml.Unmarshal(files["Chart.yaml"], &metadata) // it only selects among the config's entries

	a, err := newAdaptation(files, metadata.Version, cfg)
	if err != nil {
		return nil, err
	}
	found, err := a.definitions()
	return found.crds, err
}

var crdKindLine = regexp.MustCompile(`^kind: *["']?CustomResourceDefinition\b`)

// CRDTemplates returns the paths of an unpacked chart's templates that hold nothing but CRDs.
func CRDTemplates(files fileset.Set) []string {
	return slices.DeleteFunc(charttree.Templates(files), func(file string) bool { return !holdsOnlyCRDs(file, files[file]) })
}

func holdsOnlyCRDs(file string, text []byte) bool {
	return !charttree.IsPartial(file) && bytes.Contains(text, []byte(crdKind)) && holdsOnly(crdKindLine, text)
}

const crdKind = "CustomResourceDefinition"

// isCRDFile covers Helm's own crds/ folders too.
func isCRDFile(name string, cfg *config.Config) bool {
	templated := cfg.CRDs.Templates != "" && strings.HasPrefix(name, path.Join(templatesDir, cfg.CRDs.Templates)+"/")
	return templated || inCRDsFolder(name)
}

func inCRDsFolder(name string) bool {
	_, inPart := charttree.Split(name)
	return strings.HasPrefix(inPart, "crds/")
}

func (a *adaptation) noteCRDs() error {
	found, err := a.definitions()
	if err != nil {
		return err
	}

	a.settings.RendersCRDs = a.cfg.CRDs.Anywhere
	for _, c := range found.crds {
		a.settings.CRDs = append(a.settings.CRDs, render.CRD{Name: c.Name, Group: c.Group, Kind: c.Kind, Served: c.Served})

		namespace, name := c.ConversionService()
		service := namespace + "/" + name
		isNoted := slices.ContainsFunc(a.settings.Services, func(s render.RequiredService) bool { return s.Name == service })
		if isNoted || !slices.Contains(found.services, service) {
			continue
		}
		const refusal = "the CRD %s has its versions converted by the Service %s, which this resource would not make. " +
			"Name the resource %s, create it in the namespace %s, and leave that Service on and under its name"
		a.settings.Services = append(a.settings.Services,
			render.RequiredService{Name: service, Refusal: fmt.Sprintf(refusal, c.Name, service, a.cfg.Chart.Name, a.cfg.API.Namespace)})
	}
	return nil
}
