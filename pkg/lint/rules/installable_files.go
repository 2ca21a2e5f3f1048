package rules

import (
	"path"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/text"
)

const packedWarning = load.PackedLimit * 85 / 100

func checkOneObjectPerFile(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, f := range b.Files() {
		if len(f.Further) > 0 {
			ignored := text.Count(len(f.Further), "document")
			found = append(found, f.Further[0].Warnf("OLM reads only the first document of a file, and ignores the %s from here on", ignored))
		}
	}

	firstFile := map[string]string{}
	for _, f := range b.Objects() {
		id := f.Object.GetKind() + " " + f.Object.GetName()
		first, repeated := firstFile[id]
		if !repeated {
			firstFile[id] = path.Base(f.Path)
			continue
		}
		found = append(found, f.At("metadata.name").Warnf("%s is also in %s, and one overwrites the other", id, first).
			WithRemedy("Keep one, or rename one."))
	}
	return found
}

func checkPackedSize(b *load.Bundle) []finding.Finding {
	total := b.PackedSize().Total()
	if total <= packedWarning {
		return nil
	}
	severity := finding.Warning
	if total > load.PackedLimit {
		severity = finding.Error
	}

	largest := b.CSVFile
	for _, f := range b.Files() {
		if f.EstimatedSize > largest.EstimatedSize {
			largest = f
		}
	}

	const message = "the bundle packs to %d bytes, %d%% of the %d that OLM can unpack; this file is the largest"
	percent := total * 100 / load.PackedLimit
	return []finding.Finding{largest.Line(1).Reportf(severity, message, total, percent, load.PackedLimit)}
}

func checkPackageName(b *load.Bundle) []finding.Finding {
	name, given := b.Annotations[load.PackageKey]
	if !given || len(validation.IsDNS1123Label(name)) == 0 {
		return nil
	}
	return []finding.Finding{b.AnnotationAt(load.PackageKey).Errorf("no catalog can have a package named %q", name)}
}

var labelKeys = []string{
	load.MediaTypeKey, load.ManifestsKey, load.MetadataKey, load.PackageKey, load.ChannelsKey, load.DefaultChannelKey,
}

func checkImageLabels(b *load.Bundle) []finding.Finding {
	if b.Labels == nil {
		return nil
	}

	var found []finding.Finding
	for _, key := range labelKeys {
		annotation, label := b.Annotations[key], b.Labels[key]
		if annotation != label {
			found = append(found, b.AnnotationAt(key).Warnf("%s is %q here, but %q in the image's labels", key, annotation, label))
		}
	}
	return found
}
