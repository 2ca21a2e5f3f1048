package load

import (
	"io/fs"
	"strings"

	"github.com/operator-framework/operator-registry/pkg/registry"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
)

// The keys of a bundle's annotations, which its image repeats as labels.
const (
	MediaTypeKey      = "operators.operatorframework.io.bundle.mediatype.v1"
	ManifestsKey      = "operators.operatorframework.io.bundle.manifests.v1"
	MetadataKey       = "operators.operatorframework.io.bundle.metadata.v1"
	PackageKey        = "operators.operatorframework.io.bundle.package.v1"
	ChannelsKey       = "operators.operatorframework.io.bundle.channels.v1"
	DefaultChannelKey = "operators.operatorframework.io.bundle.channel.default.v1"
)

// Metadata is what metadata/ holds. Like opm, we know its files by their content, not their names.
type Metadata struct {
	Annotations  map[string]string
	Dependencies []registry.Dependency
	Properties   []registry.Property

	AnnotationsFile, DependenciesFile, PropertiesFile *File
}

// Channels returns those that the annotations name.
func (m Metadata) Channels() []string {
	var names []string
	for name := range strings.SplitSeq(m.Annotations[ChannelsKey], ",") {
		if name := strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// readMetadata takes each part from the first file that has it.
func readMetadata(files []*File) Metadata {
	var m Metadata
	for _, f := range files {
		if f.Root == nil {
			continue
		}

		var content struct {
			Annotations  map[string]string     `json:"annotations"`
			Dependencies []registry.Dependency `json:"dependencies"`
			Properties   []registry.Property   `json:"properties"`
		}
		notes, err := decoder.Decode(f.Root, &content)
		f.Notes = notes
		if err != nil {
			f.Unreadable = append(f.Unreadable, f.Failure(err))
			continue
		}

		if m.AnnotationsFile == nil && len(content.Annotations) > 0 {
			m.Annotations, m.AnnotationsFile = content.Annotations, f
		}
		if m.DependenciesFile == nil && len(content.Dependencies) > 0 {
			m.Dependencies, m.DependenciesFile = content.Dependencies, f
		}
		if m.PropertiesFile == nil && len(content.Properties) > 0 {
			m.Properties, m.PropertiesFile = content.Properties, f
		}
	}
	return m
}

// annotationFaults says why OLM would find no annotations.
func (b *Bundle) annotationFaults(fsys fs.FS) []finding.Finding {
	if b.AnnotationsFile != nil {
		return b.AnnotationsFile.Misread
	}

	var found []finding.Finding
	for _, f := range b.MetadataFiles {
		found = append(found, f.Unreadable...)
	}
	if len(found) > 0 {
		return found
	}
	if _, err := fs.Stat(fsys, MetadataDir); err != nil {
		return nil // list has said so
	}

	fault := b.PlaceOf(MetadataDir).Errorf("no file in metadata/ has the key annotations")
	return []finding.Finding{fault.WithRemedy("Add metadata/annotations.yaml, with the bundle's media type, package and channels.")}
}

// AnnotationAt finds a key of annotations.yaml.
func (b *Bundle) AnnotationAt(key string) finding.Place {
	if b.AnnotationsFile == nil {
		return b.PlaceOf(MetadataDir)
	}
	return b.AnnotationsFile.At("annotations[%s]", key)
}
