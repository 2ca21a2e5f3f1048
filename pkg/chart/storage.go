package chart

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// Storage says how much of a Secret Helm needs to store one revision.
type Storage struct {
	// Bytes is an upper bound that is close wherever it matters: near the limit.
	Bytes int
	// Largest names the chart's largest files, largest first.
	Largest []string
}

// SecretLimit is the most that the API server stores in a Secret.
const SecretLimit = 1 << 20

// measure follows Helm's encoding: chart and manifest as JSON, gzipped, then base64-encoded.
func measure(adapted fileset.Set, objects []render.Object) (Storage, error) {
	// Room for what the renders leave out: real keys, each twice, and the user's values.
	const reserve = 64 << 10
	// Helm stores no subchart, and the controller no CRD.
	adapted = maps.Clone(adapted)
	maps.DeleteFunc(adapted, func(file string, _ []byte) bool { return strings.HasPrefix(file, "charts/") || inCRDsFolder(file) })
	var manifest []string
	for _, o := range objects {
		manifest = append(manifest, o.Document)
	}
	manifest = slices.Compact(manifest) // the items of a list share their document

	record, err := json.Marshal([]any{adapted, manifest})
	if err != nil {
		return Storage{}, err
	}
	if base64.StdEncoding.EncodedLen(len(record))+reserve > SecretLimit/2 {
		var packed bytes.Buffer
		zip := gzip.NewWriter(&packed)
		_, err := zip.Write(record)
		if err := errors.Join(err, zip.Close()); err != nil {
			return Storage{}, err
		}
		record = packed.Bytes()
	}
	names := adapted.Names()
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(adapted[b]), len(adapted[a])) })
	return Storage{
		Bytes:   base64.StdEncoding.EncodedLen(len(record)) + reserve,
		Largest: names[:min(3, len(names))],
	}, nil
}

func textSize(objects []render.Object) int {
	size := 0
	for _, o := range objects {
		size += len(o.Document)
	}
	return size
}
