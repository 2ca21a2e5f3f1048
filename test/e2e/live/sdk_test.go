//go:build real

package live

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/agones-operator/agones-olm/test/harness"
)

// allocatorAddress is what the allocator's certificate is issued for.
const allocatorAddress = "192.0.2.10"

// sdkClient has a token of the account that game servers run as, like one that has been running since now.
type sdkClient struct{ kubernetes.Interface }

func newSDKClient(t *testing.T, s *site) sdkClient {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", s.Kubeconfig)
	harness.Check(t, err)
	config.BearerToken, err = s.Token(t.Context(), gameNamespace, "agones-sdk")
	harness.Check(t, err)
	client, err := kubernetes.NewForConfig(config)
	harness.Check(t, err)
	return sdkClient{client}
}

// expectToWork asks for the account itself too, since the API server trusts a token for some seconds after that has gone.
func (c sdkClient) expectToWork(t *testing.T, s *site) {
	t.Helper()
	identity, err := c.AuthenticationV1().SelfSubjectReviews().Create(t.Context(), &authenticationv1.SelfSubjectReview{}, forReal)
	harness.Check(t, err)
	account, err := s.Kube.CoreV1().ServiceAccounts(gameNamespace).Get(t.Context(), "agones-sdk", metav1.GetOptions{})
	harness.Check(t, err)
	if string(account.UID) != identity.Status.UserInfo.UID {
		t.Fatal("the SDK's account has been replaced")
	}

	patch := &authorizationv1.ResourceAttributes{Namespace: gameNamespace, Verb: "patch", Group: "agones.dev", Resource: "gameservers"}
	question := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: patch}}
	harness.Eventually(t, "the SDK's permissions", func() error {
		answer, err := c.AuthorizationV1().SelfSubjectAccessReviews().Create(t.Context(), question, forReal)
		if err == nil && !answer.Status.Allowed {
			return errors.New("it may not patch its GameServer")
		}
		return err
	})
}

// expectAgonesToServe needs Agones's own pods. The game calls its SDK, and a new server becomes Ready and is allocated.
func (s *site) expectAgonesToServe(t *testing.T, game, round string) {
	t.Helper()
	_, err := harness.Exchange(game, "LABEL round "+round)
	harness.Check(t, err)
	harness.Eventually(t, "the game's call of its SDK", func() error {
		if s.Kubectl(t, "get", "gameservers", "-l", "agones.dev/sdk-round="+round, "-o", "name") == "" {
			return errors.New("its GameServer lacks the label")
		}
		return nil
	})

	spec, _, _ := unstructured.NestedMap(newFleet(round, true).Object, "spec", "template", "spec")
	server := parse(fmt.Sprintf("{apiVersion: agones.dev/v1, kind: GameServer, metadata: {name: %s, labels: {round: %[1]s}}}", round))
	server.Object["spec"] = spec
	createGame(t, s.Cluster, harness.GameServers, server)
	s.Kubectl(t, "wait", "gameserver/"+round, "--for=jsonpath={.status.state}=Ready", "--timeout=4m")

	harness.Eventually(t, "an allocation by the allocator", func() error { return s.askAllocator(t, round) })
	s.Kubectl(t, "delete", "gameserver/"+round, "--wait=false")
}

// askAllocator does as a matchmaker. No load balancer runs here, so it goes to an endpoint of the Service itself.
func (s *site) askAllocator(t *testing.T, round string) error {
	secret, err := s.Kube.CoreV1().Secrets(gameNamespace).Get(t.Context(), "allocator-client.default", metav1.GetOptions{})
	if err != nil {
		return err
	}
	identity, err := tls.X509KeyPair(secret.Data["tls.crt"], secret.Data["tls.key"])
	if err != nil {
		return err
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(s.secret(t, "allocator-tls-ca").Data["tls-ca.crt"])
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		TLSClientConfig:   &tls.Config{Certificates: []tls.Certificate{identity}, RootCAs: trusted, ServerName: allocatorAddress},
	}}

	endpoint := s.kubectl(t, "get", "endpointslices", "-l", "kubernetes.io/service-name=agones-allocator",
		"-o", "jsonpath={.items[*].endpoints[-1].addresses[0]}:{.items[*].ports[0].port}")
	request := fmt.Sprintf(`{"namespace": %q, "gameServerSelectors": [{"matchLabels": {"round": %q}}]}`, gameNamespace, round)
	response, err := client.Post("https://"+endpoint+"/gameserverallocation", "application/json", strings.NewReader(request))
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()

	answer, err := io.ReadAll(response.Body)
	if err == nil && !strings.Contains(string(answer), `"gameServerName":"`+round) {
		return fmt.Errorf("the allocator answers %s: %s", response.Status, answer)
	}
	return err
}
