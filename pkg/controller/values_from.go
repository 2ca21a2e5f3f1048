package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// valuesReference has the fields of Flux's.
type valuesReference struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Optional   bool   `json:"optional"`
}

func (r valuesReference) key() string { return cmp.Or(r.ValuesKey, "values.yaml") }

// withReferenced has Flux's order: the files one over another, then the spec, and last the values with a targetPath.
// When it fails, it still returns the spec, and a mask for what it has read.
func withReferenced(ctx context.Context, cluster client.Reader, namespace string, spec map[string]any, references []valuesReference) (map[string]any, mask, error) {
	var files, targeted map[string]any
	var secrets mask
	for _, r := range references {
		text, found, err := r.read(ctx, cluster, namespace)
		if err != nil {
			return spec, secrets, fmt.Errorf("spec.operator.valuesFrom: reading the %s %s: %w", r.Kind, r.Name, err)
		}
		if !found && r.Optional {
			continue
		}
		if !found {
			return spec, secrets, refusal{fmt.Errorf("spec.operator.valuesFrom: there is no %s %s with the key %s. Create it, or mark it optional", r.Kind, r.Name, r.key())}
		}

		values, err := r.parse(text)
		if err != nil {
			return spec, secrets, refusal{fmt.Errorf("spec.operator.valuesFrom: %s of the %s %s %w", r.key(), r.Kind, r.Name, err)}
		}
		secrets = secrets.with(values).sorted()
		if r.TargetPath == "" {
			files = loader.MergeMaps(files, values)
		} else {
			targeted = loader.MergeMaps(targeted, values)
		}
	}
	return loader.MergeMaps(loader.MergeMaps(files, spec), targeted), secrets, nil
}

func (r valuesReference) read(ctx context.Context, cluster client.Reader, namespace string) (text string, found bool, err error) {
	name := client.ObjectKey{Namespace: namespace, Name: r.Name}
	if r.Kind == "ConfigMap" {
		var configMap corev1.ConfigMap
		err = cluster.Get(ctx, name, &configMap)
		text, found = configMap.Data[r.key()]
		return text, found, client.IgnoreNotFound(err)
	}

	var secret corev1.Secret
	err = cluster.Get(ctx, name, &secret)
	data, found := secret.Data[r.key()]
	return string(data), found, client.IgnoreNotFound(err)
}

// parse gives errors of its own, because a parser's may quote the text.
func (r valuesReference) parse(text string) (map[string]any, error) {
	values := map[string]any{}
	if r.TargetPath == "" {
		data, err := yaml.YAMLToJSONStrict([]byte(text))
		if err != nil || json.Unmarshal(data, &values) != nil {
			return nil, errors.New("is no YAML mapping with distinct keys. For a single value, give targetPath")
		}
		return values, nil
	}

	// As with Helm's --set, true and whole numbers have their types, unless they are in quotes. All else is taken as it is.
	var value any = text
	if typed, err := strvals.Parse("v=" + strings.TrimSpace(text)); err == nil && len(typed) == 1 {
		switch typed["v"].(type) {
		case bool, int64:
			value = typed["v"]
		}
	}
	if len(text) > 1 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`) {
		value = text[1 : len(text)-1]
	}

	if err := strvals.ParseIntoFile(r.TargetPath+"=text", values, func([]rune) (any, error) { return value, nil }); err != nil {
		return nil, fmt.Errorf("cannot go to %s: %w", r.TargetPath, err)
	}
	return values, nil
}
