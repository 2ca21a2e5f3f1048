package sign

import (
	"archive/tar"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"runtime/debug"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/oci"
)

// maxProgram is ten times the size of the largest runtime.
const maxProgram = 1 << 30

// Programs reads the build information of the programs that images start. Many images share a layer, which it reads once.
type Programs struct {
	searches memo.Once[search, *debug.BuildInfo]
}

type search struct {
	layer v1.Hash
	file  string
}

// Of returns nil where the base starts no Go program.
func (p *Programs) Of(base oci.Base) (*debug.BuildInfo, error) {
	if base.Entrypoint() == "" {
		return nil, nil
	}

	for _, layer := range slices.Backward(base.Layers()) {
		digest, err := layer.Digest()
		if err != nil {
			return nil, err
		}
		program, err := p.searches.Do(search{digest, base.Entrypoint()}, func() (*debug.BuildInfo, error) {
			return programIn(layer, base.Entrypoint())
		})
		if err != nil {
			return nil, fmt.Errorf("looking for %s in the layer %s: %w", base.Entrypoint(), digest, err)
		}
		if program != nil {
			return program, nil
		}
	}
	return nil, nil
}

func programIn(layer v1.Layer, file string) (*debug.BuildInfo, error) {
	stream, err := layer.Uncompressed()
	if err != nil {
		return nil, err
	}
	defer func() { _ = stream.Close() }() // it is only read

	for entries := tar.NewReader(stream); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		if header.Typeflag != tar.TypeReg || path.Join("/", header.Name) != file {
			continue
		}

		program, err := buildInfoOf(io.LimitReader(entries, maxProgram))
		if err != nil {
			return nil, err
		}
		// The layer's digest is checked only at the very end of the stream.
		_, err = io.Copy(io.Discard, stream)
		return program, err
	}
}

// buildInfoOf goes through a file, because the reader must seek and a program is too large to hold.
func buildInfoOf(program io.Reader) (info *debug.BuildInfo, err error) {
	file, err := os.CreateTemp("", "agones-olm-program-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()

	if _, err := io.Copy(file, program); err != nil {
		return nil, err
	}
	info, _ = buildinfo.Read(file) // it fails for whatever is not Go
	return info, nil
}
