package fileset

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// unfinished matches what WriteFile, ReplaceDir and RemoveDir work in, beside their target.
var unfinished = regexp.MustCompile(`^\.(.+)\.[0-9]+$`)

// Sweep removes from dir what a killed process was writing to any of the targets. Nobody may be writing there now.
func Sweep(dir string, isTarget func(name string) bool) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}

	for _, entry := range entries {
		match := unfinished.FindStringSubmatch(entry.Name())
		if match == nil || !isTarget(match[1]) {
			continue
		}
		leftover := filepath.Join(dir, entry.Name())
		if entry.IsDir() && !isWorkDir(leftover) {
			continue
		}
		if err := os.RemoveAll(leftover); err != nil {
			return err
		}
	}
	return nil
}

// isWorkDir tells our own folders from a user's copy that happens to have such a name.
func isWorkDir(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() != stagedName && entry.Name() != oldName
	})
}
