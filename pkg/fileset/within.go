package fileset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// ReadWithin loads some files and folders of dir, unless they are together larger than the limit.
// It passes over what does not exist, what is no regular file, and hidden folders such as .git.
func ReadWithin(dir string, limit int64, names ...string) (Set, error) {
	fsys := os.DirFS(dir)
	var found []string
	var total int64
	for _, root := range names {
		err := fs.WalkDir(fsys, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if entry.IsDir() && name != root && strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
			if info, err := fs.Stat(fsys, name); err == nil && info.Mode().IsRegular() {
				found, total = append(found, name), total+info.Size()
			}
			if total > limit {
				return fmt.Errorf("its files are larger than the limit of %d MiB", limit>>20)
			}
			return nil
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("reading %s: %w", dir, err)
		}
	}

	s := Set{}
	for _, name := range found {
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", dir, err)
		}
		s[name] = data
	}
	return s, nil
}
