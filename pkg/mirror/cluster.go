package mirror

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/base64"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).ParseFS(templateFiles, "templates/*"))

// cluster is what the templates see.
type cluster struct {
	// Package names the files and objects, and Source the CatalogSource.
	Package, Source, Catalog string
	Serves                   bool
	// PlainHTTP is true of a mirror on loopback.
	PlainHTTP bool
	// Redirects has each repository of ByDigest and ByTag once.
	ByDigest, ByTag, Redirects []redirect
	// Scopes is empty without a key, which is in base64.
	Scopes []scope
	Key    string
}

type redirect struct{ Source, Mirror string }

// ClusterFiles returns what a cluster needs to pull from the destination.
func (j Job) ClusterFiles(result Result) (fileset.Set, error) {
	c := j.describeCluster(result)
	policy, err := c.policy()
	if err != nil {
		return nil, err
	}

	files := fileset.Set{"containers/policy.json": policy}
	for name, source := range map[string]string{
		"catalogsource.yaml":                             "catalogsource.yaml",
		"clustercatalog.yaml":                            "clustercatalog.yaml",
		"openshift/imagedigestmirrorset.yaml":            "imagedigestmirrorset.yaml",
		"openshift/imagetagmirrorset.yaml":               "imagetagmirrorset.yaml",
		"openshift/clusterimagepolicy.yaml":              "clusterimagepolicy.yaml",
		"containers/registries.conf":                     "registries.conf",
		"containers/registries.d/" + c.Package + ".yaml": "registries.d.yaml",
	} {
		files[name], err = render(source, c)
		if err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(files, func(_ string, data []byte) bool { return len(data) == 0 })

	forOLM, err := c.olmV1Files(files.Sub("containers"))
	if err != nil {
		return nil, err
	}
	forContainerd, err := c.containerdFiles(result.UnderHosts)
	maps.Copy(files, forOLM.Under("olmv1"))
	maps.Copy(files, forContainerd.Under("containerd"))
	return files, err
}

func render(name string, data any) ([]byte, error) {
	var out bytes.Buffer
	err := templates.ExecuteTemplate(&out, name, data)
	return out.Bytes(), err
}

func (j Job) describeCluster(result Result) cluster {
	c := cluster{Package: j.To.Package, Source: j.To.Package + "-catalog", Catalog: j.To.Repos.Latest(), Serves: result.Serves, PlainHTTP: j.Destination.OnLoopback()}
	if j.To.Package == "" {
		c.Package = strings.NewReplacer("_", "-", ".", "-").Replace(path.Base(j.To.Repos.Catalog))
		c.Source = c.Package
	}

	for _, listed := range append(j.To.Builds(result.Entries), result.Operands...) {
		to := redirect{Source: imageref.Repository(listed.Identities[0]), Mirror: imageref.Repository(listed.Reference)}
		switch {
		case to.Source == to.Mirror:
		case imageref.Pinned(listed.Reference):
			c.ByDigest = append(c.ByDigest, to)
		default:
			c.ByTag = append(c.ByTag, to)
		}
	}
	c.ByDigest, c.ByTag = tidy(c.ByDigest), tidy(c.ByTag)
	c.Redirects = tidy(slices.Concat(c.ByDigest, c.ByTag))

	if result.VerifiedBy == nil || result.VerifiedBy.IsKeyless() {
		return c
	}
	c.Key = base64.StdEncoding.EncodeToString(result.VerifiedBy.PEM())
	if j.To.Package == "" {
		c.Scopes = []scope{{Namespace: j.Destination.Namespace, SignedAs: j.Destination.Namespace, Repositories: j.To.Repos.All()}}
		return c
	}

	// A pull that is redirected is judged under the name that was asked for; the catalog is pulled by the mirror's own.
	for _, namespace := range slices.Compact([]string{j.origin(), j.Destination.Namespace}) {
		c.Scopes = append(c.Scopes, scope{Namespace: namespace, SignedAs: j.origin(), Repositories: registry.RepositoriesIn(namespace, j.Config).All()})
	}
	return c
}

func tidy(redirects []redirect) []redirect {
	slices.SortFunc(redirects, func(a, b redirect) int { return cmp.Compare(a.Source, b.Source) })
	return slices.Compact(redirects)
}
