package install

import (
	"context"
	"fmt"

	"github.com/agones-operator/agones-olm/pkg/sign"
)

// checkSignatures refuses what the key of this install, or of an earlier one, has not signed.
func checkSignatures(ctx context.Context, r Request, available *Available) error {
	if r.Key == "" {
		return nil
	}
	if r.Image != "" {
		r.Say("Warning: --key does not cover --operator-image")
	}

	key, err := sign.ParsePublicKey([]byte(r.Key))
	if err == nil {
		err = r.Verify(ctx, available, key)
	}
	if err != nil && r.keyIsInherited {
		return fmt.Errorf("%w\nThe key is that of the earlier install. Give the new --key if it has changed, or --forget-key to stop verifying", err)
	}
	return err
}
