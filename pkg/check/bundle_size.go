package check

import (
	"encoding/base64"
	"path"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/operator-framework/api/pkg/encoding"
)

// OLM unpacks a bundle into one ConfigMap, each file gzipped and then base64-encoded.
const (
	packedLimit   = 1 << 20
	packedWarning = packedLimit * 85 / 100
)

type packedSize struct{ manifests, metadata, unpacked int64 }

// measure uses estimates, unless they come near enough to the limit for their error to matter.
func (b *bundle) measure() packedSize {
	size := b.sumPacked(func(f *file) int64 { return f.packedSize })
	if size.manifests+size.metadata < packedLimit/2 {
		return size
	}
	return b.sumPacked(func(f *file) int64 {
		packed, _ := encoding.GzipBase64Encode(f.data) // it writes only to memory
		return int64(len(packed))
	})
}

func (b *bundle) sumPacked(sizeOf func(*file) int64) packedSize {
	var size packedSize
	files := b.files()
	for i, packed := range inParallel(files, sizeOf) {
		switch f := files[i]; {
		case path.Dir(f.path) == manifestsDir:
			size.manifests += packed
			size.unpacked += int64(len(f.data))
		case f != b.annotationsFile:
			size.metadata += packed
		}
	}
	return size
}

var fastGzip = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, 3) // the level is valid
	return w
}}

// estimatePacked is several times faster than the gzip that OLM uses, and gives a somewhat larger size.
func estimatePacked(data []byte) int64 {
	var size byteCounter
	w := fastGzip.Get().(*gzip.Writer)
	defer fastGzip.Put(w)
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

func checkPackedSize(b *bundle) []Finding {
	size := b.packed()
	total, largest := size.manifests+size.metadata, b.csvFile
	for _, f := range b.files() {
		if f.packedSize > largest.packedSize {
			largest = f
		}
	}
	severity := Warning
	if total <= packedWarning {
		return nil
	} else if total > packedLimit {
		severity = Error
	}
	return []Finding{largest.line(1).finding(severity, "the bundle packs to %d bytes, %d%% of the %d that OLM can unpack; this file is the largest",
		total, total*100/packedLimit, packedLimit)}
}
