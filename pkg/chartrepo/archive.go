package chartrepo

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/agones-operator/agones-olm/pkg/fileset"
)

// Limits on a chart. Agones 1.60.0 packs to 100 KB and unpacks to 650 KB in 43 files.
const (
	maxArchive  = 10 << 20
	maxUnpacked = 50 << 20
	maxFiles    = 2000
)

var errTooLarge = fmt.Errorf("the archive unpacks to more than the limit of %d MiB", maxUnpacked>>20)

// unpack returns the files in a chart archive, named from inside its one folder.
func unpack(archive []byte) (fileset.Set, error) {
	zip, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, damaged(err)
	}

	limited := &io.LimitedReader{R: zip, N: maxUnpacked + 1}
	files, err := readToEnd(limited)
	if limited.N == 0 {
		return nil, errTooLarge
	}
	return files, err
}

func readToEnd(stream io.Reader) (fileset.Set, error) {
	files, err := readEntries(tar.NewReader(stream))
	if err != nil {
		return nil, err
	}
	// Only reading to the end checks gzip's checksum.
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return nil, damaged(err)
	}
	return files, nil
}

func readEntries(entries *tar.Reader) (fileset.Set, error) {
	chart := unpacked{files: fileset.Set{}}
	for {
		header, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return chart.files, nil
		case err != nil:
			return nil, damaged(err)
		case header.Typeflag == tar.TypeDir, header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}

		if err := chart.add(header, entries); err != nil {
			return nil, err
		}
	}
}

// unpacked is what has been read of an archive so far.
type unpacked struct {
	// folder is that of the first file, and must hold all others.
	folder string
	files  fileset.Set
	size   int64
}

func (u *unpacked) add(header *tar.Header, content io.Reader) error {
	path := strings.TrimPrefix(strings.ReplaceAll(header.Name, `\`, "/"), "./")
	folder, name, inFolder := strings.Cut(path, "/")
	if u.folder == "" {
		u.folder = folder
	}

	_, twice := u.files[name]
	switch {
	case !inFolder || folder != u.folder || !fs.ValidPath(path):
		return fmt.Errorf("the archive's entry %q escapes the chart's folder", header.Name)
	case header.Typeflag != tar.TypeReg:
		return fmt.Errorf("the archive's entry %q is a link or a device, which could escape the chart's folder", header.Name)
	case twice:
		return fmt.Errorf("the archive holds %q twice", header.Name)
	case len(u.files) == maxFiles:
		return fmt.Errorf("the archive holds more than the limit of %d files", maxFiles)
	case header.Size > maxUnpacked-u.size:
		return errTooLarge
	}

	data := make([]byte, header.Size)
	if _, err := io.ReadFull(content, data); err != nil {
		return damaged(err)
	}
	u.size += header.Size
	u.files[name] = bytes.TrimPrefix(data, []byte("\uFEFF"))
	return nil
}

func damaged(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("the archive is cut short")
	}
	return fmt.Errorf("the archive is not an intact gzipped tar file: %w", err)
}
