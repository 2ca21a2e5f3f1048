// Package oci turns files and a base into an image or an index. Everything that it makes is OCI,
// whatever the base is, because registries refuse a mix of Docker's media types and OCI's.
package oci

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// Artifact is a v1.Image or, for several platforms, a v1.ImageIndex.
type Artifact interface {
	partial.Describable
	RawManifest() ([]byte, error)
}

// About is what an image says of itself in the standard annotations.
type About struct {
	Title, Description, Version, Source, Vendor, License string
	Created                                              time.Time
	// Labels go into the config alone. Those of the other fields, and those that OLM reads, win over them.
	Labels map[string]string
}

const annotationPrefix = "org.opencontainers.image."

func (a About) annotations() map[string]string {
	notes := map[string]string{}
	for key, value := range map[string]string{
		"title": a.Title, "description": a.Description, "version": a.Version, "source": a.Source,
		"vendor": a.Vendor, "licenses": a.License, "created": a.Created.UTC().Format(time.RFC3339),
	} {
		if value != "" {
			notes[annotationPrefix+key] = value
		}
	}
	return notes
}

// Packer makes images. Their layers wait in Dir, which must outlive them.
type Packer struct{ Dir string }

// Operator adds the chart to bases that hold the controller.
func (p Packer) Operator(bases []Base, files fileset.Set, about About) (Artifact, error) {
	return p.pack(bases, files, nil, about, func(c *v1.Config) {
		c.Entrypoint = operator.Entrypoint()
		if !provablyNonRoot(c.User) {
			c.User = fmt.Sprint(operator.UID)
		}
		c.Labels[operator.GenerationKey] = strconv.Itoa(operator.Generation)
		c.Cmd = nil
	})
}

// provablyNonRoot reports whether the kubelet would accept an image's user under runAsNonRoot, which needs a number.
func provablyNonRoot(user string) bool {
	uid, _, _ := strings.Cut(user, ":")
	number, err := strconv.ParseUint(uid, 10, 64)
	return err == nil && number != 0
}

// Bundle makes a bundle's image. OLM only unpacks it, so one platform serves all.
func (p Packer) Bundle(files fileset.Set, labels map[string]string, about About) (Artifact, error) {
	return p.pack(Scratch([]Platform{"linux/amd64"}), files, nil, about, func(c *v1.Config) { maps.Copy(c.Labels, labels) })
}

// ConfigsDir is where a catalog image keeps its packages, and ConfigsLabel is how it says so.
const (
	ConfigsDir   = "configs"
	ConfigsLabel = "operators.operatorframework.io.index.configs.v1"
)

// Serves reports whether a catalog on these bases serves itself.
func Serves(bases []Base) bool { return len(bases[0].layers) > 0 || bases[0].name != "" }

// Catalog makes a catalog's image. On CatalogServer or an opm image, it serves itself.
func (p Packer) Catalog(bases []Base, files fileset.Set, about About) (Artifact, error) {
	serves := Serves(bases)
	var dirs []string
	if serves {
		dirs = []string{"tmp"}
	}
	return p.pack(bases, files, dirs, about, func(c *v1.Config) {
		c.Labels[ConfigsLabel] = "/" + ConfigsDir
		if !serves {
			return
		}
		if len(c.Entrypoint) == 0 {
			c.Entrypoint = []string{"/bin/opm"}
		}
		// With no --cache-dir, opm builds its cache in /tmp as whichever user it runs as.
		c.Cmd = []string{"serve", "/" + ConfigsDir}
		c.ExposedPorts = map[string]struct{}{"50051/tcp": {}}
	})
}

func (p Packer) pack(bases []Base, files fileset.Set, dirs []string, about About, configure func(*v1.Config)) (Artifact, error) {
	top, err := newBlob(p.Dir, content{files: files, dirs: dirs})
	if err != nil {
		return nil, err
	}
	if len(bases) == 1 {
		return bases[0].extend(top, about, configure)
	}

	var children []mutate.IndexAddendum
	for _, base := range bases {
		img, err := base.extend(top, about, configure)
		if err != nil {
			return nil, err
		}
		children = append(children, mutate.IndexAddendum{Add: img, Descriptor: v1.Descriptor{Platform: new(base.Platform.spec())}})
	}
	index := mutate.AppendManifests(mutate.IndexMediaType(empty.Index, types.OCIImageIndex), children...)
	return mutate.Annotations(index, about.annotations()).(v1.ImageIndex), nil
}
