package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/sign"
)

func addKeyFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().Var(nonEmpty(into), "key", "verify signatures with cosign's public key in `FILE` or env://NAME, or with a key service's URI")
}

// nonEmpty refuses what an unset variable in a script gives, which must not turn signatures off or name another catalog.
func nonEmpty(into *string) parsedFlag {
	return parsed("string", func(name string) error {
		if name == "" {
			return errors.New("the name is empty")
		}
		*into = name
		return nil
	})
}

func readKey(name string) ([]byte, error) {
	if strings.Contains(name, "-----BEGIN") {
		return nil, errors.New("that is the key itself: give its file, or env://NAME")
	}
	variable, inEnvironment := strings.CutPrefix(name, "env://")
	if !inEnvironment {
		return bounded.ReadFile(name, bounded.Settings)
	}

	if os.Getenv(variable) == "" {
		return nil, fmt.Errorf("the variable %s is empty", variable)
	}
	return []byte(os.Getenv(variable)), nil
}

var serviceURI = regexp.MustCompile(`^([a-z0-9]+://|pkcs11:)`)

func isService(name string) bool {
	return serviceURI.MatchString(name) && !strings.HasPrefix(name, "env://")
}

func loadPrivateKey(ctx context.Context, name string) (*sign.Key, error) {
	if isService(name) {
		key, err := sign.Service(name).Key(ctx)
		if err != nil {
			return nil, fmt.Errorf("--sign-key: %w", err)
		}
		return key, nil
	}
	text, err := readKey(name)
	if err != nil {
		return nil, fmt.Errorf("--sign-key: %w", err)
	}

	password := os.Getenv("COSIGN_PASSWORD")
	key, err := sign.ParseKey(text, []byte(password))
	switch {
	case err == nil:
		return key, nil
	case !errors.Is(err, sign.ErrPassword):
	case password == "":
		err = fmt.Errorf("%w: set COSIGN_PASSWORD", err)
	case password != strings.TrimSpace(password):
		err = fmt.Errorf("%w: COSIGN_PASSWORD begins or ends with a space or a line break", err)
	default:
		err = fmt.Errorf("%w: check COSIGN_PASSWORD", err)
	}
	return nil, fmt.Errorf("--sign-key %s: %w", name, err)
}

// loadPublicKey returns nil for no name.
func loadPublicKey(name string) (*sign.PublicKey, error) {
	if name == "" {
		return nil, nil
	}
	if isService(name) {
		key, err := sign.Service(name).PublicKey(context.Background())
		if err != nil {
			return nil, fmt.Errorf("--key: %w", err)
		}
		return key, nil
	}
	text, err := readKey(name)
	if err != nil {
		return nil, fmt.Errorf("--key: %w", err)
	}
	key, err := sign.ParsePublicKey(text)
	if err != nil {
		return nil, fmt.Errorf("--key %s: %w", name, err)
	}
	return key, nil
}
