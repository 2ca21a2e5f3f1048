// Package controlplane runs a throwaway etcd and API server, and finds or downloads their programs.
//
// The programs are those of controller-runtime's envtest. Its library is not used, because its processes outlive a kill.
package controlplane

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"

	"github.com/agones-operator/agones-olm/pkg/controlplane/freeport"
)

// The files that a Server writes to its folder.
const (
	// AccountsKey signs the tokens of ServiceAccounts.
	AccountsKey = "accounts.key"
	Certificate = "certs/apiserver.crt"
	PrivateKey  = "certs/apiserver.key"
)

// Options say what to run, and where.
type Options struct {
	Programs
	// Dir gets the state and the credentials, and is the programs' working folder. Logs gets their output.
	Dir, Logs string
	Ports     Ports
	// Host is the name by which clients know the API server.
	Host string
	// Flags are added to the API server's. They must say where it listens.
	Flags []string
}

// Ports are those on which a Server listens.
type Ports struct{ API, Etcd, EtcdPeer string }

// FreePorts finds some that nothing listens on.
func FreePorts() (Ports, error) {
	api, apiErr := freeport.Find()
	client, clientErr := freeport.Find()
	peer, peerErr := freeport.Find()
	return Ports{API: api, Etcd: client, EtcdPeer: peer}, cmp.Or(apiErr, clientErr, peerErr)
}

// Server is an API server that enforces RBAC, with its etcd.
type Server struct {
	// Config is the administrator's.
	Config *rest.Config

	options         Options
	etcd, apiServer *Process
}

// Start returns once the API server is ready.
func Start(ctx context.Context, options Options) (*Server, error) {
	s := &Server{options: options, Config: &rest.Config{
		Host:           "https://" + net.JoinHostPort(options.Host, options.Ports.API),
		BearerToken:    rand.Text(),
		QPS:            -1,
		WarningHandler: rest.NoWarnings{},
	}}
	key, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		os.WriteFile(filepath.Join(options.Dir, AccountsKey), key, 0o600),
		os.WriteFile(filepath.Join(options.Dir, "tokens.csv"), []byte(s.Config.BearerToken+",admin,admin,system:masters\n"), 0o600),
	)
	if err != nil {
		return nil, err
	}

	peer := "http://127.0.0.1:" + options.Ports.EtcdPeer
	s.etcd, err = s.run(options.Etcd, "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+s.etcdURL(), "--advertise-client-urls="+s.etcdURL(),
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	if err == nil {
		err = s.RestartAPIServer(ctx)
	}
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("starting a control plane: %w", err)
	}
	return s, nil
}

func (s *Server) etcdURL() string { return "http://127.0.0.1:" + s.options.Ports.Etcd }

func (s *Server) run(program string, args ...string) (*Process, error) {
	cmd := exec.Command(program, args...)
	// Memory is more plentiful than cores. Nothing else of the environment is theirs to see.
	cmd.Dir, cmd.Env = s.options.Dir, []string{"GOGC=300"}
	return Run(cmd, filepath.Join(s.options.Logs, filepath.Base(program)+".log"))
}

// RestartAPIServer kills the API server if it runs, and waits until the next is ready.
func (s *Server) RestartAPIServer(ctx context.Context) (err error) {
	s.apiServer.Stop()
	s.apiServer, err = s.run(s.options.APIServer, append([]string{
		"--etcd-servers=" + s.etcdURL(), "--secure-port=" + s.options.Ports.API, "--cert-dir=" + filepath.Dir(Certificate),
		"--endpoint-reconciler-type=none", "--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--allow-privileged",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		"--service-account-key-file=" + AccountsKey, "--service-account-signing-key-file=" + AccountsKey,
		"--service-account-issuer=https://kubernetes.default.svc",
	}, s.options.Flags...)...)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, 4*time.Minute)
	defer cancel()
	for {
		unready := s.checkReady(ctx)
		if err := s.Check(); err != nil || unready == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("the API server is not ready: %w", unready)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (s *Server) checkReady(ctx context.Context) error {
	// The API server makes its own certificate as it starts.
	ca, err := os.ReadFile(filepath.Join(s.options.Dir, Certificate))
	if err != nil {
		return err
	}
	s.Config.CAData = ca
	client, err := discovery.NewDiscoveryClientForConfig(s.Config)
	if err != nil {
		return err
	}
	return client.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
}

// Check is nil while both programs run.
func (s *Server) Check() error { return errors.Join(s.etcd.Check(), s.apiServer.Check()) }

// Stop kills both programs.
func (s *Server) Stop() {
	s.apiServer.Stop()
	s.etcd.Stop()
}

// WriteKubeconfig writes a kubeconfig for whoever has the token.
func (s *Server) WriteKubeconfig(path, token string) error {
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: s.Config.Host, CertificateAuthorityData: s.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "admin"}},
		CurrentContext: "test",
	}, path)
}
