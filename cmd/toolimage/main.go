// Command toolimage publishes the Linux binaries that "make dist" has left in bin/ as an image. Run it in the checkout's
// root, with the login in REGISTRY_USERNAME and REGISTRY_PASSWORD.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agones-operator/agones-olm/pkg/gobuild"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

func main() {
	err := errors.New("usage: toolimage BASE REPOSITORY VERSION")
	if len(os.Args) == 4 {
		err = publish(context.Background(), os.Args[1], os.Args[2], os.Args[3])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "toolimage:", err)
		os.Exit(1)
	}
}

func publish(ctx context.Context, base, repository, version string) (err error) {
	dir, err := os.MkdirTemp("", "agones-olm-image-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	host, _, _ := strings.Cut(repository, "/")
	login := registry.Credentials{Host: host, Username: os.Getenv("REGISTRY_USERNAME"), Password: os.Getenv("REGISTRY_PASSWORD")}
	client := registry.New(login, registry.Retrying(http.DefaultTransport))
	image, err := pack(ctx, client, oci.Packer{Dir: dir}, base, version)
	if err != nil {
		return err
	}

	if err := client.Create(ctx, repository+":"+version, image); err != nil {
		return err
	}
	if isPreRelease := strings.Contains(version, "-"); isPreRelease {
		return nil
	}
	return client.Move(ctx, repository+":latest", image)
}

func pack(ctx context.Context, from *registry.Client, packer oci.Packer, base, version string) (oci.Artifact, error) {
	binaries, err := readBinaries()
	if err != nil {
		return nil, err
	}
	opened, err := registry.Open(ctx, from, base)
	if err != nil {
		return nil, err
	}
	bases, lacking, err := oci.Bases(base, opened, slices.Sorted(maps.Keys(binaries)))
	if err != nil {
		return nil, err
	}
	if len(lacking) > 0 {
		return nil, fmt.Errorf("%s has no image for %s", base, lacking)
	}

	licenses, err := gobuild.Licenses(ctx, ".", "agones-olm", "amd64")
	if err != nil {
		return nil, err
	}
	about := oci.About{
		Title: "agones-olm", Description: "Turns Helm charts into operators for OLM, and publishes them.", Version: version,
		Source: "https://github.com/agones-operator/agones-olm", Vendor: "agones-olm", License: "Apache-2.0", Created: time.Unix(0, 0),
	}
	return packer.Tool(bases, binaries, licenses, about.ForPreflight("agones-olm", about.Vendor))
}

func readBinaries() (map[oci.Platform][]byte, error) {
	const prefix = "bin/agones-olm-linux-"
	files, _ := filepath.Glob(prefix + "*") // the pattern is well formed
	if len(files) == 0 {
		return nil, errors.New(`there is no binary for Linux: run "make dist" first`)
	}

	binaries := map[oci.Platform][]byte{}
	for _, file := range files {
		binary, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		binaries[oci.Platform("linux/"+strings.TrimPrefix(file, prefix))] = binary
	}
	return binaries, nil
}
