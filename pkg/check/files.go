package check

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

// limits bound one subject, on top of yamldoc's limits on one file. docs/validate.md states them.
type limits struct {
	files         int
	bytes, values int64
}

var (
	bundleLimits  = limits{files: 5_000, bytes: 64 << 20, values: yamldoc.MaxNodes}
	catalogLimits = limits{files: 100_000, bytes: 1 << 30, values: 50_000_000}
)

// admit refuses a set of files from their number and sizes alone, before any is read.
func (l limits) admit(fsys fs.FS, paths []string) error {
	if len(paths) > l.files {
		return l.tooManyFiles()
	}
	var total int64
	for _, path := range paths {
		// A file that is too large by itself is reported under its own name, and never read.
		if info, err := fs.Stat(fsys, path); err == nil && info.Size() <= yamldoc.MaxBytes {
			total += info.Size()
		}
	}
	if total > l.bytes {
		return l.tooManyBytes()
	}
	return nil
}

func (l limits) tooManyFiles() error { return fmt.Errorf("more than the limit of %d files", l.files) }

func (l limits) tooManyBytes() error {
	return fmt.Errorf("the files together are larger than the limit of %d MiB", l.bytes>>20)
}

func (l limits) budget() *yamldoc.Budget { return yamldoc.NewBudget(l.values, l.bytes) }

var errFileTooLarge = fmt.Errorf("larger than the limit of %d MiB", yamldoc.MaxBytes>>20)

// readFile looks before it opens, since a pipe or a device would never end.
func readFile(fsys fs.FS, path string) ([]byte, error) {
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

// inParallel maps items, keeping their order.
func inParallel[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error {
			results[i] = work(item)
			return nil
		})
	}
	_ = group.Wait() // no work fails
	return results
}
