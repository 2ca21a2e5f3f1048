package gobuild

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	agonesolm "github.com/agones-operator/agones-olm"
	"github.com/agones-operator/agones-olm/pkg/fileset"
)

var licenseFile = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents)([-_][\w-]+)?(\.(md|txt|rst|bsd|mit|code))?$`)

// Licenses returns the folder /licenses for a command of the module in dir: our own, and a folder for Go and for each
// other module that the command links.
func Licenses(ctx context.Context, dir, command, arch string) (fileset.Set, error) {
	const eachModule = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{"\n"}}{{end}}{{end}}`
	listed, err := goCommand(ctx, dir, arch, "list", "-mod=readonly", "-deps", "-f", eachModule, "./cmd/"+command).Output()
	if failed, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("%w\n%s", err, lastLines(string(failed.Stderr)))
	}
	if err != nil {
		return nil, fmt.Errorf("listing the modules of %s: %w", command, err)
	}

	files := fileset.Set{}
	files["LICENSE"], _ = agonesolm.Source.ReadFile("LICENSE") // it is embedded
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		if err := addLicenses(files, module, folder); err != nil {
			return nil, err
		}
	}
	// Go's own is the same text, and not every toolchain has it in the same place.
	maps.Copy(files, files.Sub("golang.org/x/sys").Under("go"))
	return files.Under("licenses"), nil
}

func addLicenses(to fileset.Set, module, folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir() || !licenseFile.MatchString(entry.Name()) {
			continue
		}
		to[path.Join(module, entry.Name())], err = os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return err
		}
	}
	return nil
}
