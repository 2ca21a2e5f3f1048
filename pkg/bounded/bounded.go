// Package bounded reads input whole, unless it is larger than a limit.
package bounded

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Settings is the limit on a file of settings: a config and the files that it names, a lock, chart values, logins.
// Agones's config is 15 KB, and a cluster stores no object over 1.5 MB.
const Settings = 4 << 20

// ReadFile is Read for a path, which may also name a pipe or a device. Its errors name the path.
func ReadFile(name string, limit int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it is only read
	data, err := Read(file, limit)
	if errors.Is(err, tooLarge(limit)) {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return data, err
}

// Read takes no more than one byte past the limit from source.
func Read(source io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, nil
}

type tooLarge int64

func (limit tooLarge) Error() string {
	return fmt.Sprintf("the file is larger than the limit of %d MiB", limit>>20)
}
