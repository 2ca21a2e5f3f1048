package controlplane

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// EnvtestIndex lists controller-tools' releases of the programs, with their checksums.
const EnvtestIndex = "https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml"

// maxDownload is several times the size of a release.
const maxDownload = 256 << 20

type archive struct {
	SHA512 string `json:"hash"`
	URL    string `json:"selfLink"`
}

func (f Finder) download(ctx context.Context, kubernetes version.Line, dir string) error {
	index, err := f.get(ctx, f.Index, func(int) {})
	if err != nil {
		return err
	}
	chosen, err := choose(index, kubernetes)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Index, err)
	}

	packed, err := f.get(ctx, chosen.URL, func(tenths int) { f.Progress.Step("download", path.Base(chosen.URL), tenths, 10) })
	if err != nil {
		return err
	}
	if sum := fmt.Sprintf("%x", sha512.Sum512(packed)); sum != chosen.SHA512 {
		return fmt.Errorf("%s has the checksum %.16s, and the index says %.16s", chosen.URL, sum, chosen.SHA512)
	}
	return fileset.ReplaceDir(dir, func(staged string) error { return unpack(packed, staged) })
}

// choose takes the newest patch of the minor, or else of the next minor that has a release for this machine.
func choose(index []byte, kubernetes version.Line) (archive, error) {
	var listed struct {
		Releases map[string]map[string]archive `json:"releases"`
	}
	if err := yaml.Unmarshal(index, &listed); err != nil {
		return archive{}, err
	}

	fitting := map[version.Version]archive{}
	for tag, archives := range listed.Releases {
		v, err := version.ParseUpstream(tag)
		found, exists := archives[fmt.Sprintf("envtest-%s-linux-%s.tar.gz", tag, runtime.GOARCH)]
		if err == nil && exists && v.Pre == "" && v.Line().Compare(kubernetes) >= 0 {
			fitting[v] = found
		}
	}
	if len(fitting) == 0 {
		return archive{}, fmt.Errorf("it has no such release for linux/%s, and no later one", runtime.GOARCH)
	}

	versions := version.Sorted(slices.Collect(maps.Keys(fitting)))
	nearest := versions[0].Line()
	patches := slices.DeleteFunc(versions, func(v version.Version) bool { return v.Line() != nearest })
	return fitting[patches[len(patches)-1]], nil
}

// get calls arrived for each tenth of the body.
func (f Finder) get(ctx context.Context, url string, arrived func(tenths int)) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: f.Transport}).Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %s", url, response.Status)
	}

	var body bytes.Buffer
	tenth := min(response.ContentLength, maxDownload)/10 + 1
	if response.ContentLength < 0 {
		tenth = maxDownload / 10
	}
	for tenths := 1; tenths <= 10; tenths++ {
		_, err := io.CopyN(&body, response.Body, tenth)
		if errors.Is(err, io.EOF) {
			arrived(10)
			return body.Bytes(), nil
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", url, err)
		}
		arrived(tenths)
	}
	return nil, fmt.Errorf("%s is larger than the limit of %d MiB", url, maxDownload>>20)
}

// unpack takes only the two programs.
func unpack(packed []byte, dir string) error {
	stream, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	for entries := tar.NewReader(stream); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}

		if name := path.Base(header.Name); name == etcd || name == apiServer {
			if err := WriteProgram(filepath.Join(dir, name), entries, 0o755); err != nil {
				return err
			}
		}
	}
}
