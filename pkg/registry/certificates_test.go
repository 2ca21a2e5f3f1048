package registry_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/test/fixture"
)

func TestAPrivateCAIsTrustedOnlyForItsHost(t *testing.T) {
	serve := func() *httptest.Server {
		server := httptest.NewUnstartedServer(emptyRegistry(t))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		t.Cleanup(server.Close)
		return server
	}
	listed, other := serve(), serve()
	dir := t.TempDir()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: listed.Certificate().Raw})
	fixture.WriteFile(t, filepath.Join(dir, listed.Listener.Addr().String(), "ca.crt"), string(ca))

	push := func(server *httptest.Server) error {
		transport := registry.WithCertificates(&http.Transport{}, []string{filepath.Join(dir, "missing"), dir})
		return registry.New(registry.Credentials{}, transport).CheckPush(t.Context(), server.Listener.Addr().String()+"/org/repo")
	}
	fixture.Must(t, push(listed))
	if push(other) == nil {
		t.Error("a host with no folder is trusted")
	}
}
