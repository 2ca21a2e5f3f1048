package check

import (
	"io/fs"

	"github.com/operator-framework/operator-registry/pkg/registry"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

const (
	mediaTypeKey      = "operators.operatorframework.io.bundle.mediatype.v1"
	manifestsKey      = "operators.operatorframework.io.bundle.manifests.v1"
	metadataKey       = "operators.operatorframework.io.bundle.metadata.v1"
	packageKey        = "operators.operatorframework.io.bundle.package.v1"
	channelsKey       = "operators.operatorframework.io.bundle.channels.v1"
	defaultChannelKey = "operators.operatorframework.io.bundle.channel.default.v1"
)

// bundleMetadata is what metadata/ holds. Like opm, we know its files by their content, not their names.
type bundleMetadata struct {
	annotations  map[string]string
	dependencies []registry.Dependency
	properties   []registry.Property

	annotationsFile, dependenciesFile, propertiesFile *file
}

func (b *bundle) readMetadata(fsys fs.FS) {
	for _, f := range b.metadata {
		var content struct {
			Annotations  map[string]string     `json:"annotations"`
			Dependencies []registry.Dependency `json:"dependencies"`
			Properties   []registry.Property   `json:"properties"`
		}
		if f.root == nil {
			continue
		}
		var err error
		if f.notes, err = (yamldoc.Decoder{}).Decode(f.root, &content); err != nil {
			f.unreadable = append(f.unreadable, f.line(0).failure(err))
			continue
		}
		if b.annotationsFile == nil && len(content.Annotations) > 0 {
			b.annotations, b.annotationsFile = content.Annotations, f
		}
		if b.dependenciesFile == nil && len(content.Dependencies) > 0 {
			b.dependencies, b.dependenciesFile = content.Dependencies, f
		}
		if b.propertiesFile == nil && len(content.Properties) > 0 {
			b.properties, b.propertiesFile = content.Properties, f
		}
	}
	b.unreadable = append(b.unreadable, b.annotationFaults(fsys)...)
}

func (b *bundle) annotationFaults(fsys fs.FS) []Finding {
	if b.annotationsFile != nil {
		return b.annotationsFile.misread
	}
	var found []Finding
	for _, f := range b.metadata {
		found = append(found, f.unreadable...)
	}
	if _, err := fs.Stat(fsys, metadataDir); err != nil || len(found) > 0 {
		return found
	}
	return []Finding{place{file: shown(b.name, metadataDir)}.errorf("no file in metadata/ has the key annotations").
		remedy("Add metadata/annotations.yaml, with the bundle's media type, package and channels.")}
}

// annotationAt finds a key of annotations.yaml.
func (b *bundle) annotationAt(key string) place {
	if b.annotationsFile == nil {
		return place{file: shown(b.name, metadataDir)}
	}
	return b.annotationsFile.at("annotations[%s]", key)
}
