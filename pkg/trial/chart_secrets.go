package trial

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/kube"
	"github.com/agones-operator/agones-olm/pkg/render"
)

// secretValue is a certificate or a password, and the key of a Secret that holds it.
type secretValue struct {
	secret kube.Ref
	key    string
	value  []byte
}

func (s *chartSession) chartSelector() string { return apply.ChartLabel + "=" + s.cfg.Chart.Name }

// rememberSecrets notes what is PEM, and what the operator has generated. The rest of a Secret, such as a config file,
// may change with the version.
func (s *chartSession) rememberSecrets(ctx context.Context) error {
	state := render.StateSecret(types.NamespacedName{Namespace: s.cfg.API.Namespace, Name: s.cfg.Chart.Name})
	secrets, err := kube.List[corev1.Secret](ctx, s.Reader, kube.Secrets.Everywhere().Labelled(s.chartSelector()))
	if err != nil {
		return err
	}

	var generated [][]byte
	if i := slices.IndexFunc(secrets, func(each corev1.Secret) bool { return each.Namespace == state.Namespace && each.Name == state.Name }); i >= 0 {
		generated = generatedIn(secrets[i])
		secrets = slices.Delete(secrets, i, i+1)
	}

	for _, secret := range secrets {
		for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
			held, candidates := secret.Data[key], generated
			if bytes.HasPrefix(held, []byte("-----BEGIN ")) {
				candidates = [][]byte{held}
			}
			for _, value := range candidates {
				if bytes.Contains(held, value) {
					s.secrets = append(s.secrets, secretValue{kube.Secrets.RefOf(&secret), key, value})
				}
			}
		}
	}
	return nil
}

// generatedIn returns the values of the operator's state, also as a template would encode them.
func generatedIn(state corev1.Secret) [][]byte {
	// A shorter one could be in any text by chance.
	const shortest = 6
	var values [][]byte
	for key, value := range state.Data {
		if strings.HasPrefix(key, "generated.") && len(value) >= shortest {
			values = append(values, value, base64.StdEncoding.AppendEncode(nil, value))
		}
	}
	return values
}

// checkSecrets lets a chart drop a Secret or a key.
func (s *chartSession) checkSecrets(ctx context.Context) error {
	var changes []error
	for _, before := range s.secrets {
		live, err := kube.Get[corev1.Secret](ctx, s.Reader, before.secret)
		if err != nil {
			return err
		}
		if live != nil && live.Data[before.key] != nil && !bytes.Contains(live.Data[before.key], before.value) {
			changes = append(changes, fmt.Errorf("the key %s of %s has changed", before.key, before.secret))
		}
	}
	return errors.Join(changes...)
}
