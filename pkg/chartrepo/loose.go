package chartrepo

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/agones-operator/agones-olm/pkg/bounded"
)

// loose is a folder with no index.yaml. It may hold archives, a chart's source, or a folder with that.
type loose struct {
	base *url.URL
	dir  string
}

var startsLikeAVersion = regexp.MustCompile(`^v?[0-9]+\.`)

func (l loose) list(_ context.Context, chart string) (contents, error) {
	entries, err := os.ReadDir(l.dir)
	if err != nil {
		return contents{}, err
	}

	var found contents
	for _, entry := range entries {
		tag, isChart := strings.CutPrefix(entry.Name(), chart+"-")
		tag, isArchive := strings.CutSuffix(tag, ".tgz")
		// Another chart's name may start with this one's.
		if !isChart || !isArchive || !startsLikeAVersion.MatchString(tag) {
			continue
		}

		v, err := parseVersion(tag)
		if err != nil {
			found.ignored = append(found.ignored, fmt.Sprintf("the folder, %s: %v", entry.Name(), err))
			continue
		}
		found.listings = append(found.listings, l.listing(listing{version: v, tag: tag, url: entry.Name()}))
	}
	if len(found.listings) > 0 {
		found.listings = onePerVersion(found.listings)
		return found, nil
	}

	for _, folder := range []string{".", chart} {
		if _, err := os.Stat(filepath.Join(l.dir, folder, "Chart.yaml")); err == nil {
			return l.listSource(folder)
		}
	}
	if len(found.ignored) > 0 {
		return contents{}, fmt.Errorf("%s has no archive whose version can be published. In %s", public(l.base), found.ignored[0])
	}
	return contents{}, fmt.Errorf("%s has no index.yaml, no %s-VERSION.tgz and no Chart.yaml: %w", public(l.base), chart, fs.ErrNotExist)
}

func (l loose) listSource(folder string) (contents, error) {
	source, err := loader.LoadDir(filepath.Join(l.dir, folder))
	if err != nil {
		return contents{}, fmt.Errorf("%s: %w", public(l.base.JoinPath(folder)), err)
	}
	v, err := parseVersion(source.Metadata.Version)
	if err != nil {
		return contents{}, fmt.Errorf("%s: %w", public(l.base.JoinPath(folder, "Chart.yaml")), err)
	}
	return contents{listings: []listing{l.listing(listing{version: v, url: folder})}}, nil
}

// listing adds the digest, so that a chart which changes under a locked version is noticed.
func (l loose) listing(entry listing) listing {
	archive, err := l.read(entry.url)
	entry.digest, entry.date, entry.fault = digestOf(archive), undated, err
	return entry
}

func (l loose) download(_ context.Context, entry listing) (download, error) {
	archive, err := l.read(entry.url)
	return download{archive: archive, url: public(l.base.JoinPath(entry.url)), date: undated}, err
}

func (l loose) read(name string) ([]byte, error) {
	if path.Ext(name) == ".tgz" {
		return bounded.ReadFile(filepath.Join(l.dir, name), maxArchive)
	}
	return pack(filepath.Join(l.dir, name))
}

// pack is "helm package" with the same bytes each time: it has no dates, and no compression that Go could improve.
func pack(dir string) ([]byte, error) {
	source, err := loader.LoadDir(dir)
	if err != nil {
		return nil, err
	}

	var archive bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&archive, gzip.NoCompression) // the level is valid
	entries := tar.NewWriter(zip)
	for _, file := range source.Raw {
		if err := entries.WriteHeader(&tar.Header{Name: path.Join(source.Name(), file.Name), Mode: 0o644, Size: int64(len(file.Data))}); err != nil {
			return nil, err
		}
		if _, err := entries.Write(file.Data); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(entries.Close(), zip.Close()); err != nil {
		return nil, err
	}

	if archive.Len() > maxArchive {
		return nil, fmt.Errorf("%s holds more than the limit of %d MiB: list what is no part of the chart in .helmignore", dir, maxArchive>>20)
	}
	return archive.Bytes(), nil
}
