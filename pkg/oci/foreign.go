package oci

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// Label returns a label of an image, or of an index's first.
func Label(artifact Artifact, key string) (string, error) {
	img, err := First(artifact)
	if err != nil {
		return "", err
	}
	config, err := img.ConfigFile()
	if err != nil {
		return "", err
	}
	return config.Config.Labels[key], nil
}

// FilesIn returns the files in some folders of anyone's image, through all its layers.
func FilesIn(artifact Artifact, limit int64, dirs ...string) (files fileset.Set, err error) {
	img, err := First(artifact)
	if err != nil {
		return nil, err
	}
	stream := mutate.Extract(img)
	defer func() { err = errors.Join(err, stream.Close()) }()

	files = fileset.Set{}
	for entries, left := tar.NewReader(stream), limit; ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			// A layer's digest is checked only at its very end.
			_, err = io.Copy(io.Discard, stream)
			return files, err
		}
		if err != nil {
			return nil, err
		}

		name := path.Clean("/" + header.Name)
		if header.Typeflag == tar.TypeDir || !slices.ContainsFunc(dirs, func(dir string) bool { return isUnder(name, dir) }) {
			continue
		}
		if header.Typeflag != tar.TypeReg {
			return nil, fmt.Errorf("its %s is not a regular file", name)
		}
		left -= header.Size
		if left < 0 {
			return nil, fmt.Errorf("its files are larger than the limit of %d MiB", limit>>20)
		}
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(entries, data); err != nil {
			return nil, err
		}
		files[name[1:]] = data
	}
}

func isUnder(name, dir string) bool {
	return strings.HasPrefix(name, strings.TrimSuffix(path.Clean("/"+dir), "/")+"/")
}

// BasesBelow returns what anyone's image was built on: for each platform, its layers before the first with a file in dir.
func BasesBelow(artifact Artifact, dir string) ([]Base, error) {
	platforms, err := ParsePlatforms(architectures)
	if err != nil {
		return nil, err
	}
	bases, _, err := Bases("", artifact, platforms)
	if err != nil {
		return nil, err
	}

	for i, base := range bases {
		kept := 0
		for ; kept < len(base.layers); kept++ {
			files, err := Base{layers: base.layers[kept : kept+1]}.Files()
			if err != nil {
				return nil, err
			}
			if files.HasAnyIn(path.Clean("/" + dir)) {
				break
			}
		}

		history := slices.DeleteFunc(slices.Clone(base.config.History), func(h v1.History) bool { return h.EmptyLayer })
		bases[i].layers, bases[i].config.History = base.layers[:kept], history[:min(kept, len(history))]
	}
	return bases, nil
}
