package fileset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile replaces the file at name in one step, so that no reader sees half of it.
func WriteFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name)+".*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	err = errors.Join(err, temp.Chmod(0o644), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), name)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", name, errors.Join(err, os.Remove(temp.Name())))
	}
	return nil
}

// WriteDir makes dir hold exactly s.
func (s Set) WriteDir(dir string) error {
	return ReplaceDir(dir, func(staged string) error {
		for name, data := range s {
			if !filepath.IsLocal(name) {
				return fmt.Errorf("%q leaves the folder", name)
			}
			target := filepath.Join(staged, filepath.FromSlash(name))
			if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
				return err
			}
			if err := os.WriteFile(target, data, 0o644); err != nil {
				return err
			}
		}
		return nil
	})
}

// ReplaceDir has fill write a new folder beside dir, and swaps it in only if fill succeeds.
func ReplaceDir(dir string, fill func(staged string) error) error {
	return beside(dir, func(work string) error {
		staged := filepath.Join(work, stagedName)
		if err := os.Mkdir(staged, 0o755); err != nil {
			return err
		}
		if err := fill(staged); err != nil {
			return err
		}

		old := filepath.Join(work, oldName)
		if err := os.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.Rename(staged, dir); err != nil {
			return errors.Join(err, os.Rename(old, dir))
		}
		return nil
	})
}

// RemoveDir takes a folder away in one step, so that a killed process leaves all of it or none.
func RemoveDir(dir string) error {
	return beside(dir, func(work string) error { return os.Rename(dir, filepath.Join(work, oldName)) })
}

// The only two names in a work folder.
const (
	stagedName = "new"
	oldName    = "old"
)

// beside calls use with a work folder next to dir, which is gone afterwards.
func beside(dir string, use func(work string) error) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), "."+filepath.Base(dir)+".*")
	if err != nil {
		return err
	}
	return errors.Join(use(work), os.RemoveAll(work))
}
