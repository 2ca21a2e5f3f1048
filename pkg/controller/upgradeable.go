package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/agones-operator/agones-olm/pkg/apply"
	"github.com/agones-operator/agones-olm/pkg/version"
)

const upgradeable = "Upgradeable"

var (
	operatorConditionKind = schema.GroupVersionKind{Group: "operators.coreos.com", Version: "v2", Kind: "OperatorCondition"}
	csvKind               = schema.GroupVersionKind{Group: "operators.coreos.com", Version: "v1alpha1", Kind: "ClusterServiceVersion"}
)

// upgradeHold has OLM v0 wait with the next operator until every release has been ready at this one's version.
type upgradeHold struct {
	environment
	// inForce says that OLM has taken note of the condition. It replaces an operator as soon as that is ready.
	inForce atomic.Bool
	woken   chan struct{}
}

// operatorCondition is the part of OLM's type that matters here. The operator writes the spec, and OLM reads the status.
type operatorCondition struct {
	Spec   conditionList `json:"spec"`
	Status conditionList `json:"status,omitzero"`
}

type conditionList struct {
	Conditions []metav1.Condition `json:"conditions"`
}

// NeedLeaderElection is false, because the pod is not ready until this has run.
func (h *upgradeHold) NeedLeaderElection() bool { return false }

// Start looks each second while it holds an upgrade, and otherwise after each reconcile.
func (h *upgradeHold) Start(ctx context.Context) error {
	for {
		isFree, err := h.advance(ctx)
		if err != nil {
			// OLM grants the permission a moment after it has started the operator.
			log.FromContext(ctx).Info("Cannot reach the OperatorCondition yet", "reason", apierrors.ReasonForError(err))
		}

		tick := time.After(time.Second)
		if isFree {
			tick = nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		case <-h.woken:
		}
	}
}

func (h *upgradeHold) wake() {
	if h == nil {
		return
	}
	select {
	case h.woken <- struct{}{}:
	default:
	}
}

func (h *upgradeHold) checkReady(*http.Request) error {
	if !h.inForce.Load() {
		return errors.New("OLM has not taken note of the OperatorCondition yet")
	}
	return nil
}

func (h *upgradeHold) advance(ctx context.Context) (isFree bool, err error) {
	live := &apply.Object{}
	live.SetGroupVersionKind(operatorConditionKind)
	if err := h.cluster.Get(ctx, h.OperatorCondition, live); err != nil {
		return false, err
	}
	var held operatorCondition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &held); err != nil {
		return false, err
	}

	if meta.FindStatusCondition(held.Status.Conditions, upgradeable) != nil {
		h.inForce.Store(true)
	}
	before := meta.FindStatusCondition(held.Spec.Conditions, upgradeable)
	verdict, err := h.verdict(ctx, before != nil && before.Reason == rolledOut)
	if err != nil {
		return false, err
	}
	if !meta.SetStatusCondition(&held.Spec.Conditions, verdict) {
		return verdict.Status == metav1.ConditionTrue && h.inForce.Load(), nil
	}
	patch, _ := json.Marshal(operatorCondition{Spec: held.Spec}) // it holds nothing that JSON cannot
	return false, h.cluster.Patch(ctx, live, client.RawPatch(types.MergePatchType, patch))
}

func (h *upgradeHold) verdict(ctx context.Context, wasReady bool) (metav1.Condition, error) {
	unready, err := h.unreadyResources(ctx, wasReady)
	if err != nil || len(unready) == 0 {
		return metav1.Condition{Type: upgradeable, Status: metav1.ConditionTrue, Reason: rolledOut, Message: "every release is ready"}, err
	}
	if cure, err := h.waitingPatch(ctx); err != nil || cure != "" {
		return metav1.Condition{Type: upgradeable, Status: metav1.ConditionTrue, Reason: "SameMinor", Message: cure + " may be the cure"}, err
	}

	message := fmt.Sprintf("waiting until %s %s is ready at %s", h.kind().Kind, strings.Join(unready, ", "), h.Chart.Version())
	return metav1.Condition{Type: upgradeable, Status: metav1.ConditionFalse, Reason: rollingOut, Message: brief(message)}, nil
}

// unreadyResources passes over a resource that has no release. Once all have been ready, a later fault of the spec holds
// no upgrade. A suspension or a rollback to an earlier version does, since the release would fall two minors behind.
func (h *upgradeHold) unreadyResources(ctx context.Context, wasReady bool) ([]string, error) {
	all := &unstructured.UnstructuredList{}
	all.SetGroupVersionKind(h.kind())
	if err := h.cluster.List(ctx, all); err != nil {
		return nil, err
	}

	var unready []string
	for _, item := range all.Items {
		res, err := newResource(&item, h.cluster)
		if err != nil {
			return nil, err
		}
		isWatched := len(h.Namespaces) == 0 || slices.Contains(h.Namespaces, res.GetNamespace())
		isReady := wasReady || meta.IsStatusConditionTrue(res.status.Conditions, ready)
		keepsUp := res.deployedVersion() == strings.TrimPrefix(h.Chart.Version(), "v") && !meta.IsStatusConditionTrue(res.status.Conditions, suspended)
		mayUpgrade := isReady && keepsUp
		if isWatched && res.hasFinalizer() && !mayUpgrade {
			unready = append(unready, res.key().String())
		}
	}
	return unready, nil
}

// waitingPatch names a later build of this minor that OLM is about to install. Holding that could hold a fault for good.
func (h *upgradeHold) waitingPatch(ctx context.Context) (string, error) {
	pkg := h.Chart.Settings.Package
	own, _ := version.OfCSV(pkg, h.OperatorCondition.Name)

	csvs, err := apply.ListMetadata(ctx, h.cluster, csvKind, client.InNamespace(h.OperatorCondition.Namespace))
	for _, csv := range csvs {
		if v, isOurs := version.OfCSV(pkg, csv.Name); isOurs && v.Line() == own.Line() && v.Compare(own) > 0 {
			return csv.Name, nil
		}
	}
	return "", err
}
