// Command style reports two habits that make Go hard to read at first pass, and that golangci-lint has no rule for.
// Its arguments are folders, which it searches for Go files.
package main

import (
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func main() { os.Exit(run(os.Args[1:], os.Stderr)) }

// run returns the exit status: 1 for findings, and 2 if it could not look.
func run(roots []string, out io.Writer) int {
	if len(roots) == 0 {
		_, _ = fmt.Fprintln(out, "usage: go run ./test/style FOLDER...")
		return 2
	}

	status := 0
	for _, root := range roots {
		lines, err := checkTree(root)
		if err != nil {
			_, _ = fmt.Fprintln(out, "style:", err)
			return 2
		}

		for _, line := range lines {
			_, _ = fmt.Fprintln(out, line)
			status = 1
		}
	}
	return status
}

// checkTree returns a line for each finding below root. Like the go command, it leaves out hidden folders.
func checkTree(root string) ([]string, error) {
	var lines []string
	positions := token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if entry.IsDir() || filepath.Ext(path) != ".go" {
			return nil
		}

		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, found := range checkFile(file) {
			lines = append(lines, fmt.Sprintf("%s: %s", positions.Position(found.at), found.advice))
		}
		return nil
	})
	return lines, err
}
