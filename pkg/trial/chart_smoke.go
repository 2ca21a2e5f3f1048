package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/kube"
)

// smokeObject is the object of one step.
func (s *chartSession) smokeObject(ctx context.Context, step config.SmokeStep) (kube.API, *unstructured.Unstructured, error) {
	o := &unstructured.Unstructured{}
	data, err := json.Marshal(step.Create)
	if err := cmp.Or(err, o.UnmarshalJSON(data)); err != nil {
		return kube.API{}, nil, err
	}

	api, served, err := s.locate(ctx, o, cmp.Or(o.GetNamespace(), metav1.NamespaceDefault))
	if !served {
		err = cmp.Or(err, fmt.Errorf("the cluster has no %s in %s", o.GetKind(), o.GetAPIVersion()))
	}
	return api, o, err
}

func (s *chartSession) runSmokeTest(ctx context.Context) error {
	for _, step := range s.smoke {
		err := s.await(ctx, fmt.Sprint("the ", step.Create["kind"]), func() error {
			api, o, err := s.smokeObject(ctx, step)
			if err != nil {
				return err
			}
			answer, err := s.Writer.Create(ctx, api, o)
			if apierrors.IsAlreadyExists(err) {
				answer, err = kube.Need[unstructured.Unstructured](ctx, s.Reader, api.RefOf(o))
			}
			if err != nil {
				return err
			}
			return checkFields("", answer.Object, step.Until)
		})
		if err != nil {
			return err
		}
	}
	return s.await(ctx, "the smoke test's objects", func() error { return s.checkSmokeStays(ctx) })
}

func (s *chartSession) checkSmokeStays(ctx context.Context) error {
	for _, step := range s.smoke {
		if len(step.Stays) == 0 {
			continue
		}
		api, o, err := s.smokeObject(ctx, step)
		if err != nil {
			return err
		}
		live, err := kube.Need[unstructured.Unstructured](ctx, s.Reader, api.RefOf(o))
		if err != nil {
			return err
		}
		if err := checkFields("", live.Object, step.Stays); err != nil {
			return fmt.Errorf("%s: %w", api.RefOf(o), err)
		}
	}
	return nil
}

// endSmokeTest deletes the objects while their controllers still run.
func (s *chartSession) endSmokeTest(ctx context.Context) error {
	if err := s.checkSmokeStays(ctx); err != nil {
		return err
	}
	for _, step := range slices.Backward(s.smoke) {
		if _, isNamed := step.Create.Get("metadata.name"); !isNamed {
			continue
		}
		api, o, err := s.smokeObject(ctx, step)
		if err != nil {
			return err
		}
		if err := s.Remove(ctx, api.RefOf(o)); err != nil {
			return err
		}
	}
	return nil
}

// checkFields names each of the wanted fields that an object has not. It compares JSON, in which all numbers are alike.
func checkFields(prefix string, object, wanted map[string]any) error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		got, _ := json.Marshal(object[key]) // both came from JSON or YAML
		want, _ := json.Marshal(wanted[key])

		var children map[string]any
		if json.Unmarshal(want, &children) == nil && children != nil {
			child, _ := object[key].(map[string]any)
			errs = append(errs, checkFields(prefix+key+".", child, children))
		} else if string(got) != string(want) {
			errs = append(errs, fmt.Errorf("%s%s is %s, and not %s", prefix, key, got, want))
		}
	}
	return errors.Join(errs...)
}
