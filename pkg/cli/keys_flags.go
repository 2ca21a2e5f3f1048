package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/sign"
)

// verifyFlags name whose signatures count: a key's, or an identity's.
type verifyFlags struct {
	key, identity, issuer string
	cmd                   *cobra.Command
}

func (f *verifyFlags) add(cmd *cobra.Command) {
	f.cmd = cmd
	addKeyFlag(cmd, &f.key)
	cmd.Flags().Var(nonEmpty(&f.identity), "certificate-identity", "verify keyless signatures of this `IDENTITY`, such as a workflow's URL")
	cmd.Flags().Var(nonEmpty(&f.issuer), "certificate-oidc-issuer", "`URL` of the provider that issues that identity")
	addTrustedRootFlag(cmd)
	cmd.MarkFlagsRequiredTogether("certificate-identity", "certificate-oidc-issuer")
	cmd.MarkFlagsMutuallyExclusive("key", "certificate-identity")
}

// load returns nil if signatures are not to be verified.
func (f *verifyFlags) load() (*sign.PublicKey, error) {
	root, err := readJSONFlag(f.cmd, "trusted-root")
	switch {
	case err != nil:
		return nil, err
	case f.identity != "":
		return sign.ForIdentity(sign.Identity{Subject: f.identity, Issuer: f.issuer, TrustedRoot: root})
	case root != nil && !f.cmd.Flags().Changed("sign-keyless"):
		return nil, usagef("--trusted-root needs --certificate-identity")
	}
	return loadPublicKey(f.key)
}

// signFlags name what to sign with.
type signFlags struct {
	key     string
	keyless bool
	cmd     *cobra.Command
}

func addSignKeyFlag(cmd *cobra.Command, into *signFlags) {
	into.cmd = cmd
	cmd.Flags().Var(nonEmpty(&into.key), "sign-key", "sign with cosign's private key in `FILE` or env://NAME, whose password is COSIGN_PASSWORD; or with a key service's URI")
	cmd.Flags().BoolVar(&into.keyless, "sign-keyless", false, "sign with the CI job's OIDC identity, which goes into Sigstore's public log")
	cmd.Flags().String("signing-config", "", "`FILE` that names the services of a Sigstore of your own")
	addTrustedRootFlag(cmd)
}

func (f signFlags) given() bool { return f.key != "" || f.keyless }

// loadSignKey returns nil for a run that does not sign.
func loadSignKey(f signFlags) (*sign.Key, error) {
	switch {
	case f.keyless && f.key != "":
		return nil, usagef("give either --sign-key or --sign-keyless")
	case f.keyless:
		return f.loadKeyless()
	case f.key != "":
		return loadPrivateKey(f.cmd.Context(), f.key)
	}
	return nil, nil
}

func (f signFlags) loadKeyless() (*sign.Key, error) {
	root, rootErr := readJSONFlag(f.cmd, "trusted-root")
	config, configErr := readJSONFlag(f.cmd, "signing-config")
	if err := errors.Join(rootErr, configErr); err != nil {
		return nil, err
	}
	// With only one, a private identity could go to the public log.
	if (root == nil) != (config == nil) {
		return nil, usagef("a Sigstore of your own needs both --trusted-root and --signing-config")
	}

	key, err := sign.Keyless(f.cmd.Context(), sign.Sigstore{TrustedRoot: root, SigningConfig: config}, identityToken)
	if err != nil {
		return nil, fmt.Errorf("--sign-keyless: %w", err)
	}
	return key, nil
}

// addTrustedRootFlag adds it once, for a command that both verifies and signs.
func addTrustedRootFlag(cmd *cobra.Command) {
	if cmd.Flags().Lookup("trusted-root") == nil {
		cmd.Flags().String("trusted-root", "", "Sigstore's trusted root, as a JSON `FILE` (default: the public one, which is fetched)")
	}
}

// readJSONFlag returns nil if the flag is not given.
func readJSONFlag(cmd *cobra.Command, name string) ([]byte, error) {
	flag := cmd.Flags().Lookup(name)
	if !flag.Changed {
		return nil, nil
	}
	saved, err := bounded.ReadFile(flag.Value.String(), bounded.Settings)
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", name, err)
	}

	var compact bytes.Buffer
	text, err := sign.UTF8(saved)
	if err == nil {
		err = json.Compact(&compact, text)
	}
	if err != nil {
		return nil, fmt.Errorf("--%s: %s is not JSON: %w", name, flag.Value, err)
	}
	return compact.Bytes(), nil
}

// identityToken takes the job's OIDC token from where GitLab puts it, or asks GitHub for one.
func identityToken(ctx context.Context) (string, error) {
	if token := os.Getenv("SIGSTORE_ID_TOKEN"); token != "" {
		return token, nil
	}
	address := os.Getenv("ACTIONS_ID_TOKEN_REQUEST_URL")
	if address == "" {
		return "", errors.New(`there is no OIDC token. On GitHub, give the job the permission "id-token: write". Elsewhere, set SIGSTORE_ID_TOKEN to one whose audience is sigstore`)
	}

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"&audience=sigstore", nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN"))
	response, err := transport().RoundTrip(request)
	if err != nil {
		return "", fmt.Errorf("asking GitHub for an OIDC token: %w", err)
	}
	defer func() { _ = response.Body.Close() }() // it is only read

	var answer struct{ Value string }
	if json.NewDecoder(response.Body).Decode(&answer) != nil || answer.Value == "" {
		return "", fmt.Errorf("GitHub gave no OIDC token, and answered %s", response.Status)
	}
	return answer.Value, nil
}
