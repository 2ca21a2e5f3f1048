package load

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// limits hold for all of a subject's files together, on top of yamldoc's limits on one file.
type limits struct {
	Files         int
	Bytes, Values int64
}

// docs/validate.md states these.
var (
	bundleLimits  = limits{Files: 5_000, Bytes: 64 << 20, Values: yamldoc.MaxNodes}
	catalogLimits = limits{Files: 100_000, Bytes: 1 << 30, Values: 50_000_000}
)

// errFileTooLarge refuses one file by its size.
var errFileTooLarge = fmt.Errorf("larger than the limit of %d MiB", yamldoc.MaxBytes>>20)

// Admit refuses a set of files from their number and sizes alone, before any is read.
func (l limits) Admit(fsys fs.FS, paths []string) error {
	if len(paths) > l.Files {
		return l.TooManyFiles()
	}

	var total int64
	for _, path := range paths {
		info, err := fs.Stat(fsys, path)
		// A file that is too large by itself is reported under its own name, and never read.
		if err == nil && info.Size() <= yamldoc.MaxBytes {
			total += info.Size()
		}
	}
	if total > l.Bytes {
		return l.TooManyBytes()
	}
	return nil
}

// TooManyFiles is the error for passing l.Files.
func (l limits) TooManyFiles() error {
	return fmt.Errorf("more than the limit of %d files", l.Files)
}

// TooManyBytes is the error for passing l.Bytes.
func (l limits) TooManyBytes() error {
	return fmt.Errorf("the files together are larger than the limit of %d MiB", l.Bytes>>20)
}

// Budget returns a new budget for parsing all the files of one subject.
func (l limits) Budget() *yamldoc.Budget { return yamldoc.NewBudget(l.Values, l.Bytes) }

// readLimited looks before it opens, since a pipe or a device would never end.
func readLimited(fsys fs.FS, path string) ([]byte, error) {
	info, err := fs.Stat(fsys, path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > yamldoc.MaxBytes:
		return nil, errFileTooLarge
	}

	file, err := fsys.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}
