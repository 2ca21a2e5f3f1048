package render

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
)

// KeptSecret names the Secret in which an adapted chart keeps what it generates. A certificate's key there is NAME.crt.
func KeptSecret(release types.NamespacedName) types.NamespacedName {
	return types.NamespacedName{Namespace: release.Namespace, Name: release.Name + "-certificates"}
}

// renewal says which certificates to issue again. Templates cannot read a certificate's dates, so they are told.
type renewal struct {
	due []string
	// next is when another falls due, and expiry when the first expires.
	next, expiry time.Time
}

// planRenewal renews each certificate of the kept Secret in the last tenth of its life.
func planRenewal(kept map[string]any, now time.Time) renewal {
	data, _, _ := unstructured.NestedStringMap(kept, "data")

	plan := renewal{due: []string{}}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		name, isCertificate := strings.CutSuffix(key, ".crt")
		text, _ := base64.StdEncoding.DecodeString(data[key])
		chain, err := cert.ParseCertsPEM(text)
		if !isCertificate || err != nil {
			continue
		}

		start, end := chain[0].NotBefore, chain[0].NotAfter
		plan.expiry = earlier(plan.expiry, end)

		life := end.Sub(start)
		switch dueAt := end.Add(-life / 10); {
		case life < time.Hour:
			// Its successor would be due at once, and pods would roll without end.
		case now.Before(dueAt):
			plan.next = earlier(plan.next, dueAt)
		default:
			plan.due = append(plan.due, name)
		}
	}
	return plan
}

func earlier(known, other time.Time) time.Time {
	if known.IsZero() || other.Before(known) {
		return other
	}
	return known
}
