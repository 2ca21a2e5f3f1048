package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/bounded"
	"github.com/agones-operator/agones-olm/pkg/sign"
)

func addSignKeyFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().Var(nonEmpty(into), "sign-key", "sign with cosign's private key in `FILE`, or env://NAME; its password is COSIGN_PASSWORD")
}

func addKeyFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().Var(nonEmpty(into), "key", "verify signatures with cosign's public key in `FILE`, or env://NAME")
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
	if !inEnvironment && strings.Contains(name, "://") {
		return nil, errors.New("a key is read from a file or from env://NAME; key services are not supported")
	}
	if !inEnvironment {
		return bounded.ReadFile(name, bounded.Settings)
	}

	if os.Getenv(variable) == "" {
		return nil, fmt.Errorf("the variable %s is empty", variable)
	}
	return []byte(os.Getenv(variable)), nil
}

// loadSignKey returns nil for no name.
func loadSignKey(name string) (*sign.Key, error) {
	if name == "" {
		return nil, nil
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
