package registry_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestWhereLoginsComeFrom(t *testing.T) {
	server, dir := fixture.NewRegistry(t), t.TempDir()
	server.Play((&fixture.Auth{Robot: "robot", Password: "right"}).Fault)
	file := func(name, key, password string) string {
		fixture.WriteFile(t, dir+"/"+name, fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, key, base64.StdEncoding.EncodeToString([]byte("robot:"+password))))
		return dir + "/" + name
	}
	other, wrong := file("other", "registry.example.com", "wrong"), file("wrong", server.Host, "wrong")
	for name, c := range map[string]struct {
		login registry.Credentials
		want  error
	}{
		"a later file has the host": {registry.Credentials{AuthFiles: []string{dir + "/missing", other, file("a", server.Host, "right")}}, nil},
		"a namespace's entry":       {registry.Credentials{AuthFiles: []string{file("b", server.Host+"/org", "right")}}, nil},
		"another namespace's entry": {registry.Credentials{AuthFiles: []string{file("d", server.Host+"/other", "right")}}, registry.ErrDenied},
		"an entry with a scheme":    {registry.Credentials{AuthFiles: []string{file("c", "https://"+server.Host, "right")}}, nil},
		"the environment wins":      {registry.Credentials{Host: server.Host, Username: "robot", Password: "right", AuthFiles: []string{wrong}}, nil},
		"another host's login":      {registry.Credentials{Host: "registry.example.com", Username: "robot", Password: "right"}, registry.ErrDenied},
	} {
		if err := registry.New(c.login, http.DefaultTransport).CheckPush(t.Context(), server.Host+"/org/repo"); !errors.Is(err, c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	fixture.WriteFile(t, dir+"/broken", "{nope")
	_, err := registry.New(registry.Credentials{AuthFiles: []string{dir + "/broken"}}, http.DefaultTransport).Digest(t.Context(), server.Host+"/org/repo:v1")
	if err == nil || !strings.Contains(err.Error(), dir+"/broken") {
		t.Errorf("a broken file gives %v", err)
	}
}

// offline fails every request without sending it, and notes the schemes that were tried.
type offline chan string

func (o offline) RoundTrip(request *http.Request) (*http.Response, error) {
	o <- request.URL.Scheme
	return nil, errors.New("offline")
}

func TestOnlyLoopbackIsSpokenToInPlainHTTP(t *testing.T) {
	for host, want := range map[string]bool{"127.9.9.9:5000": true, "localhost:5000": true, "[::1]:5000": true, "10.0.0.1:5000": false, "registry.example.com": false} {
		schemes := make(offline, 10)
		if _, err := registry.New(registry.Credentials{}, schemes).Digest(t.Context(), host+"/org/repo:v1"); err == nil || errors.Is(err, registry.ErrNotFound) {
			t.Errorf("%s: %v", host, err)
		}
		plain := false
		for len(schemes) > 0 {
			plain = <-schemes == "http" || plain
		}
		if plain != want {
			t.Errorf("%s: plain HTTP is %v", host, plain)
		}
	}
}

func TestAWebServerIsNotAnEmptyRegistry(t *testing.T) {
	host := fixture.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, "<html>Not found</html>")
	}))
	_, err := registry.New(registry.Credentials{}, http.DefaultTransport).Digest(t.Context(), host+"/org/repo:v1")
	if err == nil || errors.Is(err, registry.ErrNotFound) || strings.Contains(err.Error(), "<html>") {
		t.Errorf("got %v", err)
	}
}
