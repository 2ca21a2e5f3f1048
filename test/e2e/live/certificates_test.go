//go:build real

package live

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/agones-operator/agones-olm/test/harness"
)

func (s *site) awaitTrustedCAs(t *testing.T, want int) {
	t.Helper()
	harness.Eventually(t, fmt.Sprint(want, " trusted CAs"), func() error {
		trusted, err := s.trustedCAs(t)
		if err == nil && len(trusted) != want {
			return fmt.Errorf("there are %d", len(trusted))
		}
		return err
	})
}

func selfSigned(t *testing.T, s *site) (certificate, key string) {
	t.Helper()
	certificatePEM, keyPEM, err := cert.GenerateSelfSignedCertKey("lobby."+s.Product.Namespace+".svc", nil, nil)
	harness.Check(t, err)
	return string(certificatePEM), string(keyPEM)
}

// age signs a kept certificate again, with dates that leave it one day of a year.
func age(t *testing.T, kept *corev1.Secret, name string) {
	t.Helper()
	issuer, issuerErr := tls.X509KeyPair(kept.Data["ca.crt"], kept.Data["ca.key"])
	own, ownErr := tls.X509KeyPair(kept.Data[name+".crt"], kept.Data[name+".key"])
	harness.Check(t, errors.Join(issuerErr, ownErr))

	own.Leaf.NotBefore, own.Leaf.NotAfter = time.Now().AddDate(-1, 0, 0), time.Now().AddDate(0, 0, 1)
	signed, err := x509.CreateCertificate(rand.Reader, own.Leaf, issuer.Leaf, own.Leaf.PublicKey, issuer.PrivateKey)
	harness.Check(t, err)
	kept.Data[name+".crt"], err = cert.EncodeCertificates(&x509.Certificate{Raw: signed})
	harness.Check(t, err)
}

func (s *site) servedCertificate(t *testing.T) *x509.Certificate {
	t.Helper()
	chain, err := cert.ParseCertsPEM(s.secret(t, "lobby-tls").Data["tls.crt"])
	harness.Check(t, err)
	return chain[0]
}

func testRenewal(t *testing.T, s *site) {
	copied := x509.NewCertPool()
	copied.AddCert(s.ca(t))
	before := s.servedCertificate(t)

	withoutFailure(t, s.clients(t, ""), func() {
		kept := s.secret(t, "sample-certificates")
		age(t, kept, "server")
		age(t, kept, "ca")
		_, err := s.Kube.CoreV1().Secrets(kept.Namespace).Update(t.Context(), kept, metav1.UpdateOptions{})
		harness.Check(t, err)

		harness.Eventually(t, "the renewal", func() error {
			if s.servedCertificate(t).Equal(before) {
				return errors.New("the old certificate is served")
			}
			return nil
		})
		s.kubectl(t, "rollout", "status", "deployment/lobby-server")
	})

	inAMonth := time.Now().AddDate(0, 1, 0)
	if _, err := s.servedCertificate(t).Verify(x509.VerifyOptions{Roots: copied, CurrentTime: inAMonth}); err != nil {
		t.Errorf("a client with a copy of the old CA refuses the new certificate: %v", err)
	}
	if expiry := s.Metric(t, "agones_olm_certificate_expiry_timestamp_seconds"); expiry < float64(inAMonth.Unix()) {
		t.Errorf("a certificate still expires at %v", time.Unix(int64(expiry), 0))
	}

	// The CA's predecessor is trusted until it expires, or until a rotation.
	s.awaitTrustedCAs(t, 2)
	s.subject.values = s.subject.values.With("operator.rotateCertificates", "after renewal")
}

// testOwnCertificate replaces a certificate for which no pod rolls.
func testOwnCertificate(t *testing.T, s *site) {
	useNew := func() {
		certificate, key := selfSigned(t, s)
		s.setSpec(t, s.subject.values.With("tls", map[string]any{"generate": false, "cert": certificate, "key": key}))
		s.AwaitReady(t, s.version)
	}

	// Each comes with its own CA, so a bundle has two certificates for it.
	withoutFailure(t, s.clients(t, ""), func() {
		useNew()
		s.awaitTrustedCAs(t, 3)
		s.AwaitReconciles(t, 2)
		s.awaitTrustedCAs(t, 3)

		s.kubectl(t, "rollout", "restart", "deployment/lobby-server")
		s.awaitTrustedCAs(t, 2)
	})

	s.setSpec(t, s.subject.values)
	s.AwaitReady(t, s.version)
	s.kubectl(t, "rollout", "restart", "deployment/lobby-server")
}

// TestTakeover starts from Helm, which has thrown the CA's key away, so the first reissue must bring a new CA.
func TestTakeover(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	s := sampleSubject(t)
	release := harness.PublishInTurn(t, s.request())
	here := &site{Cluster: s.newCluster(t), subject: s, version: s.older}

	here.StartOLM(t)

	values := filepath.Join(t.TempDir(), "values.yaml")
	harness.Check(t, os.WriteFile(values, []byte("{replicas: 3, crds: {cleanupOnDelete: true}, image: {tag: 1.3.0}, replica: 5}"), 0o600))
	archive := filepath.Join(s.charts, s.Name+"-"+s.older+".tgz")
	harness.Check(t, here.Try("helm", "install", s.Name, archive, "-n", s.Namespace, "--create-namespace", "-f", values, "--server-side=false"))
	here.kubectl(t, "rollout", "status", "deployment/lobby-server")
	here.games = s.createGames(t, here.Cluster)

	helms := here.ca(t)
	clients := here.clients(t, s.play(t, here.Cluster))
	clients["a client that reads the CA's Secret"] = func(ctx context.Context) error { return here.verifyServed(ctx) }

	withoutFailure(t, clients, func() {
		here.tool(t, "install", "--take-over", "--yes", "--via", "olm", "--registry", release.Registry)
		here.settle(t)
		if !here.ca(t).Equal(helms) || *here.server(t).Spec.Replicas != 3 {
			t.Error("the takeover changed the CA or the values")
		}

		here.PatchSpec(t, "{operator: {rotateCertificates: now}}")
		here.awaitTrustedCAs(t, 2)
		here.settle(t)
	})

	if here.ca(t).Equal(helms) {
		t.Error("Helm's CA is still the trusted one")
	}
	here.expectGamesUntouched(t)
	here.expectNothingForbidden(t)
}

// verifyServed shakes hands with every pod of the server, trusting what the Secret lobby-ca holds.
func (s *site) verifyServed(ctx context.Context) error {
	pods, err := s.Kube.CoreV1().Pods(s.Product.Namespace).List(ctx, metav1.ListOptions{LabelSelector: "app=lobby-server"})
	if err != nil {
		return err
	}
	trusted, err := s.Kube.CoreV1().Secrets(s.Product.Namespace).Get(ctx, "lobby-ca", metav1.GetOptions{})
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(trusted.Data["ca.crt"])

	dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots, ServerName: "lobby." + s.Product.Namespace + ".svc"}}
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp != nil || len(pod.Status.ContainerStatuses) == 0 || !pod.Status.ContainerStatuses[0].Ready {
			continue
		}
		conn, err := dialer.DialContext(ctx, "tcp4", pod.Status.PodIP+":8443")
		if err != nil {
			return err
		}
		_ = conn.Close()
	}
	return nil
}
