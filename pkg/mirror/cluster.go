package mirror

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/base64"
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"text/template"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/publish"
	"github.com/agones-operator/agones-olm/pkg/registry"
)

//go:embed templates
var templates embed.FS

// cluster is what the templates see.
type cluster struct {
	Package, Catalog string
	Serves           bool
	// Redirects has each repository of ByDigest and ByTag once.
	ByDigest, ByTag, Redirects []redirect
	// Scopes is empty without a key, which is in base64.
	Scopes []scope
	Key    string
}

type redirect struct{ Source, Mirror string }

// scope is the three repositories in one namespace, and the namespace that their signatures name.
type scope struct {
	Namespace, SignedAs string
	Repositories        []string
}

// ClusterFiles returns what a cluster needs to pull from the destination. A file that it does not need is empty.
func (j Job) ClusterFiles(result Result) (fileset.Set, error) {
	parsed, err := template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).ParseFS(templates, "templates/*")
	if err != nil {
		return nil, err
	}
	c := j.describeCluster(result)

	files := fileset.Set{}
	for name, source := range map[string]string{
		"catalogsource.yaml":                             "catalogsource.yaml",
		"clustercatalog.yaml":                            "clustercatalog.yaml",
		"openshift/imagedigestmirrorset.yaml":            "imagedigestmirrorset.yaml",
		"openshift/imagetagmirrorset.yaml":               "imagetagmirrorset.yaml",
		"openshift/clusterimagepolicy.yaml":              "clusterimagepolicy.yaml",
		"containers/registries.conf":                     "registries.conf",
		"containers/registries.d/" + c.Package + ".yaml": "registries.d.yaml",
	} {
		var out bytes.Buffer
		if err := parsed.ExecuteTemplate(&out, source, c); err != nil {
			return nil, err
		}
		files[name] = out.Bytes()
	}

	files["containers/policy.json"], err = c.policy()
	return files, err
}

func (j Job) describeCluster(result Result) cluster {
	c := cluster{Package: j.To.Package, Catalog: j.To.Repos.Latest(), Serves: result.Serves}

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

	if result.VerifiedBy == nil {
		return c
	}
	c.Key = base64.StdEncoding.EncodeToString(result.VerifiedBy.PEM())
	origin := publish.Origin(result.Entries)
	// A pull that is redirected is judged under the name that was asked for; the catalog is pulled by the mirror's own.
	for _, namespace := range slices.Compact([]string{origin, path.Dir(j.To.Repos.Catalog)}) {
		c.Scopes = append(c.Scopes, scope{Namespace: namespace, SignedAs: origin, Repositories: registry.RepositoriesIn(namespace, j.Config).All()})
	}
	return c
}

func tidy(redirects []redirect) []redirect {
	slices.SortFunc(redirects, func(a, b redirect) int { return cmp.Compare(a.Source, b.Source) })
	return slices.Compact(redirects)
}

// These are the parts of containers-policy.json(5) that we write.
type (
	policy struct {
		Default    []requirement                       `json:"default"`
		Transports map[string]map[string][]requirement `json:"transports"`
	}
	requirement struct {
		Type           string   `json:"type"`
		KeyData        string   `json:"keyData,omitempty"`
		SignedIdentity identity `json:"signedIdentity,omitzero"`
	}
	identity struct {
		Type         string `json:"type"`
		Prefix       string `json:"prefix,omitempty"`
		SignedPrefix string `json:"signedPrefix,omitempty"`
	}
)

// policy requires our key of our repositories, and leaves every other image as a node's own default does.
func (c cluster) policy() ([]byte, error) {
	if len(c.Scopes) == 0 {
		return nil, nil
	}

	required := map[string][]requirement{}
	for _, s := range c.Scopes {
		signedAs := identity{Type: "matchRepoDigestOrExact"}
		if s.Namespace != s.SignedAs {
			signedAs = identity{Type: "remapIdentity", Prefix: s.Namespace, SignedPrefix: s.SignedAs}
		}
		for _, repository := range s.Repositories {
			required[repository] = []requirement{{Type: "sigstoreSigned", KeyData: c.Key, SignedIdentity: signedAs}}
		}
	}

	data, err := json.MarshalIndent(policy{
		Default:    []requirement{{Type: "insecureAcceptAnything"}},
		Transports: map[string]map[string][]requirement{"docker": required},
	}, "", "  ")
	return append(data, '\n'), err
}
