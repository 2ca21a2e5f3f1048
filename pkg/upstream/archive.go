package upstream

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Limits on a chart. Agones 1.60.0 packs to 100 KB and unpacks to 650 KB in 43 files.
const (
	maxArchive  = 10 << 20
	maxUnpacked = 50 << 20
	maxFiles    = 2000
)

// unpack returns the files in a chart archive, named from inside its one folder.
func unpack(archive []byte) (fileset.Set, error) {
	zip, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, damaged(err)
	}
	limited := &io.LimitedReader{R: zip, N: maxUnpacked + 1}
	files, err := readEntries(tar.NewReader(limited))
	if err == nil {
		// Only reading to the end checks gzip's checksum.
		_, err = io.Copy(io.Discard, limited)
		err = damaged(err)
	}
	if limited.N == 0 {
		return nil, errTooLarge
	}
	return files, err
}

var errTooLarge = fmt.Errorf("the archive unpacks to more than the limit of %d MiB", maxUnpacked>>20)

func readEntries(entries *tar.Reader) (fileset.Set, error) {
	files, folder, total := fileset.Set{}, "", int64(0)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, damaged(err)
		}
		if header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		path := strings.TrimPrefix(strings.ReplaceAll(header.Name, `\`, "/"), "./")
		top, name, inside := strings.Cut(path, "/")
		if folder == "" {
			folder = top
		}
		_, twice := files[name]
		switch total += header.Size; {
		case !inside || top != folder || !fs.ValidPath(path):
			return nil, fmt.Errorf("the archive's entry %q escapes the chart's folder", header.Name)
		case header.Typeflag != tar.TypeReg:
			return nil, fmt.Errorf("the archive's entry %q is a link or a device, which could escape the chart's folder", header.Name)
		case twice:
			return nil, fmt.Errorf("the archive holds %q twice", header.Name)
		case len(files) == maxFiles:
			return nil, fmt.Errorf("the archive holds more than the limit of %d files", maxFiles)
		case header.Size > maxUnpacked || total > maxUnpacked:
			return nil, errTooLarge
		}
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(entries, data); err != nil {
			return nil, damaged(err)
		}
		files[name] = bytes.TrimPrefix(data, []byte("\uFEFF"))
	}
}

func damaged(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("the archive is cut short")
	}
	return fmt.Errorf("the archive is not an intact gzipped tar file: %w", err)
}

// checkIdentity refuses a chart that would run another version's images than it claims.
func checkIdentity(files fileset.Set, v version.Version, chart config.Chart) error {
	read := func(file string, keys ...string) (string, error) {
		root, err := yamldoc.ParseOne(files[file])
		if err != nil {
			return "", fmt.Errorf("%s: %w", file, err)
		}
		if node := yamldoc.Get(root, keys...); node != nil {
			return node.Value, nil
		}
		return "", nil
	}
	if name, err := read("Chart.yaml", "name"); err != nil {
		return err
	} else if name != chart.Name {
		return fmt.Errorf("the archive holds the chart %q, not %s", name, chart.Name)
	}
	var wrong []string
	for _, claim := range [][3]string{{"version", "Chart.yaml", "version"}, {"appVersion", "Chart.yaml", "appVersion"}, {"image tag", "values.yaml", chart.TagValue}} {
		if claim[2] == "" {
			continue
		}
		text, err := read(claim[1], strings.Split(claim[2], ".")...)
		if err != nil {
			return err
		}
		if strings.TrimPrefix(text, "v") != v.String() {
			wrong = append(wrong, fmt.Sprintf("its %s is %q", claim[0], text))
		}
	}
	if wrong != nil {
		return fmt.Errorf("the chart disagrees with its version: %s", strings.Join(wrong, " and "))
	}
	return nil
}
