package mirror

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/bundle"
	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// rewrite returns a bundle that runs the destination's copy of its operator, and its entry. The operator's image
// names no place, so it keeps its digest: production runs the very bytes that staging has tried.
func (j Job) rewrite(entry catalog.Entry, original oci.Artifact) (catalog.Entry, oci.Artifact, error) {
	operator := entry.RelatedImage(j.To.Package)
	origin := path.Dir(imageref.Repository(operator)) + "/"
	for _, operand := range j.From.Operands(catalog.Entries{{}: entry}) {
		if strings.HasPrefix(operand, origin) {
			return catalog.Entry{}, nil, fmt.Errorf("its chart runs %s, and that name is inside the operator's image. Keep operands outside %s, or release to the destination itself", operand, origin)
		}
	}

	files, err := oci.OwnFiles(original)
	if err != nil {
		return catalog.Entry{}, nil, err
	}
	files = WithOperator(files, operator, imageref.Pin(j.To.Repos.Operator, imageref.Digest(operator)))

	_, about, err := oci.Unpack(original)
	if err != nil {
		return catalog.Entry{}, nil, err
	}
	labels, err := bundle.Labels(files)
	if err != nil {
		return catalog.Entry{}, nil, err
	}
	rewritten, err := j.Layers.Bundle(files, labels, about)
	if err != nil {
		return catalog.Entry{}, nil, err
	}

	digest, err := rewritten.Digest()
	if err != nil {
		return catalog.Entry{}, nil, err
	}
	csv, err := bundle.ReadCSV(files)
	if err != nil {
		return catalog.Entry{}, nil, err
	}
	entry, err = entry.Alike(j.To.Package, csv, imageref.Pin(j.To.Repos.Bundle, digest.String()))
	return entry, rewritten, err
}

// WithOperator returns a bundle's files with another name for its operator's image, which is by digest.
func WithOperator(files fileset.Set, from, to string) fileset.Set {
	renamed := fileset.Set{}
	for name, data := range files {
		renamed[name] = bytes.ReplaceAll(data, []byte(from), []byte(to))
	}
	return renamed
}

// mayReuse reports whether the bundles of an earlier promotion can stay. Another version of the tool might compress
// them to other digests; but they are about to be signed, so the destination's catalog must list them under its signature.
func (j Job) mayReuse(ctx context.Context) (bool, error) {
	if !j.Rewrite || j.To.Catalog.Digest == "" {
		return false, nil
	}
	if j.SignKey == nil {
		return true, nil
	}
	return j.To.SignedBy(ctx, j.SignKey.PublicKey, j.To.Catalog)
}

// promoted reports whether the destination's catalog has v already, with the source's operator under its own name.
func (j Job) promoted(v version.Version) bool {
	theirs, ours := j.From.Catalog.Entries[v], j.To.Catalog.Entries[v]
	operator := imageref.Pin(j.To.Repos.Operator, imageref.Digest(theirs.RelatedImage(j.To.Package)))
	return ours.RelatedImage(j.To.Package) == operator && ours.HasObjects() == theirs.HasObjects()
}
