package trial

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/controlplane"
	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/oci"
)

// operatorImages unpacks operators into a folder. Most builds have the same program, which is unpacked once.
type operatorImages struct {
	dir             string
	roots, programs memo.Once[string, string]
}

// command is the image's entrypoint, with the paths in it moved to where the files are.
func (o *operatorImages) command(build Build) (*exec.Cmd, error) {
	image, config, err := forThisMachine(build.Operator)
	if err != nil {
		return nil, fmt.Errorf("the operator of %s: %w", build.Version, err)
	}
	entrypoint, layers := config.Config.Entrypoint, config.RootFS.DiffIDs

	program, err := o.programs.Do(fmt.Sprint(layers[:len(layers)-1]), func() (string, error) { return o.unpackProgram(image, entrypoint[0]) })
	if err != nil {
		return nil, err
	}
	root, err := o.roots.Do(build.Version, func() (string, error) {
		root := filepath.Join(o.dir, build.Version)
		files, err := oci.OwnFiles(image)
		if err != nil {
			return "", err
		}
		return root, files.WriteDir(root)
	})

	cmd := exec.Command(program)
	cmd.Dir = filepath.Join(root, config.Config.WorkingDir)
	for _, arg := range entrypoint[1:] {
		cmd.Args = append(cmd.Args, strings.Replace(arg, "=/", "="+root+"/", 1))
	}
	return cmd, err
}

func forThisMachine(artifact oci.Artifact) (v1.Image, *v1.ConfigFile, error) {
	manifests, err := oci.Manifests(artifact)
	if err != nil {
		return nil, nil, err
	}
	for _, manifest := range manifests {
		image, isImage := manifest.(v1.Image)
		if !isImage {
			continue
		}
		config, err := image.ConfigFile()
		if err != nil {
			return nil, nil, err
		}
		if config.Architecture == runtime.GOARCH && len(config.Config.Entrypoint) > 0 && len(config.RootFS.DiffIDs) > 0 {
			return image, config, nil
		}
	}
	return nil, nil, fmt.Errorf("it has no program for linux/%s, so this machine cannot run it", runtime.GOARCH)
}

func (o *operatorImages) unpackProgram(image v1.Image, name string) (string, error) {
	files, err := oci.FilesIn(image, maxFiles, path.Dir(name))
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(o.dir, "program-")
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, path.Base(name))
	return program, controlplane.WriteProgram(program, bytes.NewReader(files[strings.TrimPrefix(name, "/")]), 0o700)
}
