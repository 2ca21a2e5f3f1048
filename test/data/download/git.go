package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// gitRepository names some files and folders of one commit. The commit's ID is the checksum of them all.
type gitRepository struct {
	URL    string `json:"url"`
	Commit string `json:"commit"`
	// Paths maps a path in the data's folder to one in the repository.
	Paths map[string]string `json:"paths"`
	// Omit holds patterns, as in a .gitignore, of files to leave out.
	Omit []string `json:"omit"`
}

func (r gitRepository) download(ctx context.Context, dir, scratch string) error {
	clone, err := r.checkOut(ctx, scratch)
	if err != nil {
		return err
	}

	for ours, theirs := range r.Paths {
		from, to := filepath.Join(clone, theirs), filepath.Join(dir, ours)
		if _, err := os.Stat(from); err != nil {
			return fmt.Errorf("the commit has no %s", theirs)
		}

		if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
			return err
		}
		if err := os.Rename(from, to); err != nil {
			return err
		}
	}
	return nil
}

// checkOut returns a new folder in scratch. It fetches no history, and no file that is not wanted: a whole repository
// is hundreds of megabytes.
func (r gitRepository) checkOut(ctx context.Context, scratch string) (string, error) {
	clone, err := os.MkdirTemp(scratch, "clone-")
	if err != nil {
		return "", err
	}

	sparse := []string{"sparse-checkout", "set", "--no-cone"}
	for _, path := range r.Paths {
		sparse = append(sparse, "/"+path)
	}
	for _, pattern := range r.Omit {
		sparse = append(sparse, "!"+pattern)
	}

	for _, args := range [][]string{
		{"init", "--quiet"},
		{"config", "core.autocrlf", "false"},
		{"remote", "add", "origin", r.URL},
		sparse,
		{"fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", r.Commit},
		{"checkout", "--quiet", "--detach", r.Commit},
	} {
		if _, err := git(ctx, clone, args...); err != nil {
			return "", err
		}
	}
	return clone, nil
}

// git returns what the command prints.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	// Inside a git hook, the environment would otherwise point these commands at the user's own repository.
	cmd.Env = append(cmd.Environ(), "GIT_TERMINAL_PROMPT=0",
		"GIT_DIR="+filepath.Join(dir, ".git"), "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+filepath.Join(dir, ".git", "index"))

	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(stdout)), nil
}
