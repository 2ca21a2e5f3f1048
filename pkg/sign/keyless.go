package sign

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"sync"
	"time"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	prototrustroot "github.com/sigstore/protobuf-specs/gen/pb-go/trustroot/v1"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"github.com/sigstore/sigstore-go/pkg/root"
	sigstore "github.com/sigstore/sigstore-go/pkg/sign"
)

// Sigstore describes one of your own, by the two files that cosign takes. The zero value is the public one.
type Sigstore struct{ TrustedRoot, SigningConfig []byte }

// Token returns an OIDC token whose audience is "sigstore". It is called again whenever a certificate runs out.
type Token func(context.Context) (string, error)

const retries = 3

// Keyless signs with a key that lasts for one run, and that Fulcio certifies as the token's identity.
// Each signature goes into the transparency log.
func Keyless(ctx context.Context, instance Sigstore, token Token) (*Key, error) {
	idToken, err := token(ctx)
	if err != nil {
		return nil, err
	}
	signer, err := newKeyless(instance, token)
	if err != nil {
		return nil, err
	}
	if err := signer.certify(ctx, idToken); err != nil {
		return nil, err
	}

	named, err := certificate.SummarizeCertificate(signer.certificate)
	if err != nil {
		return nil, fmt.Errorf("reading Fulcio's certificate: %w", err)
	}
	public, err := ForIdentity(Identity{Subject: named.SubjectAlternativeName, Issuer: named.Issuer, TrustedRoot: instance.TrustedRoot})
	return &Key{PublicKey: public, signer: signer}, err
}

type keyless struct {
	keypair    *sigstore.EphemeralKeypair
	token      Token
	fulcio     root.Service
	logs, tsas []root.Service

	mu          sync.Mutex
	certificate *x509.Certificate
}

func newKeyless(instance Sigstore, token Token) (*keyless, error) {
	config, err := signingConfig(instance.SigningConfig)
	if err != nil {
		return nil, fmt.Errorf("reading Sigstore's signing config: %w", err)
	}

	k, now := &keyless{token: token}, time.Now()
	k.fulcio, err = root.SelectService(config.FulcioCertificateAuthorityURLs(), sigstore.FulcioAPIVersions, now)
	if err != nil {
		return nil, fmt.Errorf("the signing config names no Fulcio: %w", err)
	}
	k.logs, err = root.SelectServices(config.RekorLogURLs(), config.RekorLogURLsConfig(), sigstore.RekorAPIVersions, now)
	if err != nil {
		return nil, fmt.Errorf("the signing config names no transparency log: %w", err)
	}
	// Rekor 1 gives the time itself, so there need be none.
	k.tsas, _ = root.SelectServices(config.TimestampAuthorityURLs(), config.TimestampAuthorityURLsConfig(), sigstore.TimestampAuthorityAPIVersions, now)

	k.keypair, err = sigstore.NewEphemeralKeypair(nil)
	return k, err
}

func signingConfig(text []byte) (*root.SigningConfig, error) {
	if text == nil {
		return root.FetchSigningConfigWithOptions(publicRepository())
	}
	config, err := root.NewSigningConfigProtobuf(text)
	if err != nil {
		return nil, err
	}
	// A file may leave these out, and sigstore-go would then crash.
	anyOne := &prototrustroot.ServiceConfiguration{Selector: prototrustroot.ServiceSelector_ANY}
	config.RekorTlogConfig, config.TsaConfig = cmp.Or(config.RekorTlogConfig, anyOne), cmp.Or(config.TsaConfig, anyOne)
	return root.NewSigningConfigFromProtobuf(config)
}

func (k *keyless) certify(ctx context.Context, idToken string) error {
	fulcio := sigstore.NewFulcio(&sigstore.FulcioOptions{BaseURL: k.fulcio.URL, Retries: retries})
	der, err := fulcio.GetCertificate(ctx, k.keypair, &sigstore.CertificateProviderOptions{IDToken: idToken})
	if err != nil {
		return fmt.Errorf("asking %s for a certificate: %w", k.fulcio.URL, err)
	}
	issued, err := x509.ParseCertificate(der)
	if err == nil {
		k.certificate = issued
	}
	return err
}

// signingTime is what one signature may take. A certificate must outlast it.
const signingTime = 2 * time.Minute

// GetCertificate keeps one certificate for its ten minutes, where sigstore-go would ask for one with each signature.
func (k *keyless) GetCertificate(ctx context.Context, _ sigstore.Keypair, _ *sigstore.CertificateProviderOptions) ([]byte, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Until(k.certificate.NotAfter) > signingTime {
		return k.certificate.Raw, nil
	}

	idToken, err := k.token(ctx)
	if err == nil {
		err = k.certify(ctx, idToken)
	}
	return k.certificate.Raw, err
}

func (k *keyless) sign(ctx context.Context, content sigstore.Content) (*protobundle.Bundle, error) {
	ctx, cancel := context.WithTimeout(ctx, signingTime)
	defer cancel()

	// These clients are not safe to share.
	options := sigstore.BundleOptions{Context: ctx, CertificateProvider: k}
	for _, log := range k.logs {
		rekor := sigstore.NewRekor(&sigstore.RekorOptions{BaseURL: log.URL, Version: log.MajorAPIVersion, Retries: retries})
		options.TransparencyLogs = append(options.TransparencyLogs, rekor)
	}
	for _, tsa := range k.tsas {
		authority := sigstore.NewTimestampAuthority(&sigstore.TimestampAuthorityOptions{URL: tsa.URL, Retries: retries})
		options.TimestampAuthorities = append(options.TimestampAuthorities, authority)
	}
	return sigstore.Bundle(content, k.keypair, options)
}
