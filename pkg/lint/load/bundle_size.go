package load

import (
	"encoding/base64"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/operator-framework/api/pkg/encoding"

	"github.com/agones-operator/agones-olm/pkg/lint/parallel"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// PackedLimit is the size of the one ConfigMap that OLM unpacks a bundle into, each file gzipped and then base64-encoded.
const PackedLimit = 1 << 20

// PackedSize is what each of a bundle's folders takes of PackedLimit.
type PackedSize struct {
	Manifests, Metadata int64
	// Unpacked is the plain size of the manifests.
	Unpacked int64
}

// Total is the size to compare with PackedLimit.
func (s PackedSize) Total() int64 { return s.Manifests + s.Metadata }

// measure uses estimates, unless they come near enough to the limit for their error to matter.
func (b *Bundle) measure() PackedSize {
	estimate := b.sumPacked(func(f *File) int64 { return f.EstimatedSize })
	if estimate.Total() < PackedLimit/2 {
		return estimate
	}

	return b.sumPacked(func(f *File) int64 {
		packed, _ := encoding.GzipBase64Encode(f.Data) // it writes only to memory
		return int64(len(packed))
	})
}

func (b *Bundle) sumPacked(sizeOf func(*File) int64) PackedSize {
	files := b.Files()
	sizes := parallel.Map(files, sizeOf)

	var sum PackedSize
	for i, f := range files {
		switch {
		case f.isManifest():
			sum.Manifests += sizes[i]
			sum.Unpacked += int64(len(f.Data))
		case f != b.AnnotationsFile:
			sum.Metadata += sizes[i]
		}
	}
	return sum
}

var fastGzip = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return w
}}

// estimatePacked is several times faster than the gzip that OLM uses, and gives a somewhat larger size.
func (cache *Cache) estimatePacked(data []byte) int64 {
	halves, isCut := yamldoc.CutAtSpec(data)
	if !isCut {
		return packQuickly(data)
	}
	spec, _ := cache.packedSpecs.Get(halves.Digest(), func() (int64, error) { return packQuickly(halves.Spec), nil }) // it cannot fail
	return packQuickly(halves.Head) + spec
}

func packQuickly(data []byte) int64 {
	w := fastGzip.Get().(*gzip.Writer)
	defer fastGzip.Put(w)

	var size byteCounter
	w.Reset(&size)
	_, _ = w.Write(data) // a byteCounter cannot fail
	_ = w.Close()

	return int64(base64.StdEncoding.EncodedLen(int(size)))
}

type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}
