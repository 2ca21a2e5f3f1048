package oci

import (
	"context"
	"fmt"
	"path"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/internal/catalogserver"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// CatalogServer returns the base on which a catalog serves itself. It is compiled and kept as the runtime is.
func (r Runtime) CatalogServer(ctx context.Context, platform Platform) (Base, error) {
	base, err := r.compiled(ctx, platform, catalogserver.Program, func(ctx context.Context, arch string) (content, error) {
		binary, err := catalogserver.Program.Compile(ctx, arch)
		return content{
			files: fileset.Set{catalogserver.Binary[1:]: binary},
			links: map[string]string{catalogserver.Probe[1:]: path.Base(catalogserver.Binary)},
		}, err
	})

	base.config.Config = v1.Config{
		Entrypoint: []string{catalogserver.Binary},
		Env:        []string{"PATH=" + path.Dir(catalogserver.Probe)},
		User:       fmt.Sprint(operator.UID),
	}
	return base, err
}
