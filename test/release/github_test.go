//go:build real

package release

import (
	"encoding/json"
	"encoding/pem"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

// gitHub stands in for the part of the API that the real gh uses for releases. They are immutable: one that is
// published takes no more files.
type gitHub struct {
	mu  sync.Mutex
	url string
	// releases are those of every repository, by tag.
	releases map[string]*gitHubRelease
}

type gitHubRelease struct {
	Tag   string `json:"tag_name"`
	Body  string `json:"body"`
	Draft bool   `json:"draft"`
	files map[string]string
}

// releasedCommit is what every tag points to.
const releasedCommit = "0123456789abcdef0123456789abcdef01234567"

// newGitHub points gh at the stand-in.
func newGitHub(t *testing.T) *gitHub {
	g := &gitHub{releases: map[string]*gitHubRelease{}}
	routes := http.NewServeMux()
	const repository = " /api/v3/repos/{owner}/{name}"
	for pattern, handle := range map[string]func(*http.Request) any{
		"POST /api/graphql":                         g.query,
		"GET" + repository + "/tags":                g.listTags,
		"POST" + repository + "/releases":           g.create,
		"GET" + repository + "/releases/tags/{tag}": func(r *http.Request) any { return g.describe(r.PathValue("tag")) },
		"PATCH /releases/{tag}":                     g.update,
		"DELETE /releases/{tag}":                    g.delete,
		"POST /releases/{tag}/assets":               g.upload,
		"GET /releases/{tag}/{file}":                func(r *http.Request) any { return g.releases[r.PathValue("tag")].files[r.PathValue("file")] },
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			g.mu.Lock()
			defer g.mu.Unlock()
			respond(w, handle(r))
		})
	}

	server := httptest.NewTLSServer(routes)
	t.Cleanup(server.Close)
	g.url = server.URL
	authority := t.TempDir() + "/ca.pem"
	fixture.WriteFile(t, authority, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	t.Setenv("SSL_CERT_FILE", authority)
	t.Setenv("GH_HOST", server.Listener.Addr().String())
	t.Setenv("GH_ENTERPRISE_TOKEN", "token")
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	t.Setenv("GH_NO_UPDATE_NOTIFIER", "1")
	return g
}

func respond(w http.ResponseWriter, body any) {
	switch body := body.(type) {
	case nil:
		w.WriteHeader(http.StatusNotFound)
	case string:
		_, _ = io.WriteString(w, body)
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body)
	}
}

type object = map[string]any

func (g *gitHub) describe(tag string) any {
	release, found := g.releases[tag]
	if !found {
		return nil
	}
	url := g.url + "/releases/" + tag
	var assets []object
	for name := range release.files {
		assets = append(assets, object{"name": name, "url": url + "/" + name})
	}
	return object{"tag_name": tag, "draft": release.Draft, "url": url, "upload_url": url + "/assets{?name,label}", "assets": assets}
}

// query knows every tag, and leaves drafts to the REST API.
func (g *gitHub) query(r *http.Request) any {
	if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "ref(") {
		return object{"data": object{"repository": object{"ref": object{"id": "tag"}}}}
	}
	return object{"data": object{"repository": object{"release": nil}}}
}

func (g *gitHub) listTags(*http.Request) any {
	tags := []object{}
	for tag := range g.releases {
		tags = append(tags, object{"name": tag, "commit": object{"sha": releasedCommit}})
	}
	return tags
}

func (g *gitHub) create(r *http.Request) any {
	release := &gitHubRelease{files: map[string]string{}}
	if json.NewDecoder(r.Body).Decode(release) != nil || g.releases[release.Tag] != nil {
		return nil
	}
	g.releases[release.Tag] = release
	return g.describe(release.Tag)
}

func (g *gitHub) update(r *http.Request) any {
	if json.NewDecoder(r.Body).Decode(g.releases[r.PathValue("tag")]) != nil {
		return nil
	}
	return g.describe(r.PathValue("tag"))
}

func (g *gitHub) delete(r *http.Request) any {
	delete(g.releases, r.PathValue("tag"))
	return object{}
}

func (g *gitHub) upload(r *http.Request) any {
	release := g.releases[r.PathValue("tag")]
	content, err := io.ReadAll(r.Body)
	if err != nil || !release.Draft {
		return nil
	}
	release.files[r.URL.Query().Get("name")] = string(content)
	return object{}
}

func (g *gitHub) put(release gitHubRelease) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.releases[release.Tag] = &release
}

func (g *gitHub) get(tag string) gitHubRelease {
	g.mu.Lock()
	defer g.mu.Unlock()
	return *g.releases[tag]
}

// published lists the tags that have a prefix, and are no drafts.
func (g *gitHub) published(prefix string) []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.releases)), func(tag string) bool {
		return g.releases[tag].Draft || !strings.HasPrefix(tag, prefix)
	})
}
