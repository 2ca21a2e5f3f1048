package oci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/gobuild"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// The catalog server's paths in its image. OLM's probes run the second, which is a link to the first.
const (
	catalogServerBinary = "/bin/catalog-server"
	healthProbe         = "/bin/grpc_health_probe"
)

// Runtime compiles the operator's controller or the catalog's server, and keeps it as a finished layer.
type Runtime struct {
	CacheDir    string
	ToolVersion string
	// Compiling is called before a compile starts.
	Compiling func(Platform)
}

// cachedLayer describes a layer in the cache. Seal guards the description as the digest guards the layer.
type cachedLayer struct {
	Layer blob   `json:"layer"`
	Seal  string `json:"seal"`
}

func seal(b blob) string {
	return fileset.Set{"digest": []byte(b.Compression.Hex), "diffID": []byte(b.Uncompressed.Hex)}.Digest()
}

// Controller returns the base that holds the operator's controller and its licences, and nothing else.
func (r Runtime) Controller(ctx context.Context, platform Platform) (Base, error) {
	return r.compiled(ctx, platform, gobuild.Operator, operator.Binary, nil)
}

// CatalogServer returns the base on which a catalog serves itself.
func (r Runtime) CatalogServer(ctx context.Context, platform Platform) (Base, error) {
	links := map[string]string{healthProbe[1:]: path.Base(catalogServerBinary)}
	base, err := r.compiled(ctx, platform, gobuild.CatalogServer, catalogServerBinary, links)

	base.config.Config = v1.Config{
		Entrypoint: []string{catalogServerBinary},
		Env:        []string{"PATH=" + path.Dir(healthProbe)},
		User:       fmt.Sprint(operator.UID),
	}
	return base, err
}

// compiled returns the base that holds a program at the path binary, which it compiles unless the cache has it intact.
func (r Runtime) compiled(ctx context.Context, platform Platform, p gobuild.Program, binary string, links map[string]string) (Base, error) {
	key := fileset.Set{"recipe": []byte(p.Recipe()), "tool": []byte(r.ToolVersion)}.Digest()[:16]
	dir := filepath.Join(r.CacheDir, "runtime", key, platform.spec().Architecture)

	goVersion, noGo := p.GoVersion(ctx, platform.spec().Architecture)
	record := filepath.Join(dir, fileset.Set{goVersion: nil}.Digest()[:16]+".json")
	records := []string{record}
	if noGo != nil {
		// Without Go, what any toolchain once compiled will do.
		entries, _ := os.ReadDir(dir)
		for _, entry := range slices.Backward(entries) {
			if filepath.Ext(entry.Name()) == ".json" {
				records = append(records, filepath.Join(dir, entry.Name()))
			}
		}
	}
	for _, candidate := range records {
		if b, intact := readCached(candidate); intact {
			return runtimeBase(b, platform)
		}
	}
	if noGo != nil {
		return Base{}, noGo
	}

	if !p.IsPrebuilt(platform.spec().Architecture) {
		r.Compiling(platform)
	}
	files, err := p.Compile(ctx, platform.spec().Architecture)
	if err != nil {
		return Base{}, err
	}
	files[binary[1:]] = files[gobuild.Binary]
	delete(files, gobuild.Binary)
	b, err := newBlob(dir, content{files: files, links: links})
	if err != nil {
		return Base{}, err
	}
	data, err := json.Marshal(cachedLayer{b, seal(b)})
	if err != nil {
		return Base{}, err
	}
	if err := fileset.WriteFile(record, data); err != nil {
		return Base{}, err
	}
	return runtimeBase(b, platform)
}

func runtimeBase(b blob, platform Platform) (Base, error) {
	layer, err := b.layer()
	return Base{Platform: platform, layers: []v1.Layer{layer}}, err
}

func readCached(record string) (blob, bool) {
	var cached cachedLayer
	data, err := os.ReadFile(record)
	if err != nil || json.Unmarshal(data, &cached) != nil || cached.Seal != seal(cached.Layer) {
		return blob{}, false
	}
	b := cached.Layer
	b.dir = filepath.Dir(record)
	file, err := b.Compressed()
	if err != nil {
		return blob{}, false
	}
	digest, size, err := v1.SHA256(file)
	return b, errors.Join(err, file.Close()) == nil && digest == b.Compression && size == b.Bytes
}
