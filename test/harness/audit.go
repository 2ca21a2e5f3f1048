//go:build real

package harness

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
)

const auditLog = "audit.jsonl"

// auditPolicy records what ServiceAccounts write, apart from their own housekeeping.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: None
    resources:
      - {group: "", resources: [events]}
      - {group: events.k8s.io}
      - {group: coordination.k8s.io}
      - {group: authentication.k8s.io}
      - {group: authorization.k8s.io}
  - level: Metadata
    userGroups: ["system:serviceaccounts"]
    verbs: [create, update, patch, delete]
`

// Ref names an object.
type Ref struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
}

// String is how kubectl would be asked for the object.
func (r Ref) String() string { return r.Resource.Resource + "/" + r.Name }

// Write is a request to change an object, whether or not it succeeded.
type Write struct {
	Ref
	Verb string
	// Created says that it made the object, which a patch can also do.
	Created bool
}

// WritesBy returns a ServiceAccount's writes from the API server's audit log, oldest first. It leaves out dry runs.
func (c *Cluster) WritesBy(t testing.TB, namespace, account string) []Write {
	t.Helper()
	log, err := os.ReadFile(filepath.Join(c.dir, auditLog))
	Check(t, err)

	user := []byte(`"username":"system:serviceaccount:` + namespace + ":" + account + `"`)
	var writes []Write
	for line := range bytes.Lines(log) {
		// The last line may be half written.
		if !bytes.Contains(line, user) || !bytes.HasSuffix(line, []byte("\n")) {
			continue
		}
		var event auditv1.Event
		Check(t, json.Unmarshal(line, &event))
		if event.ObjectRef != nil && !strings.Contains(event.RequestURI, "dryRun=") {
			writes = append(writes, writeOf(event))
		}
	}
	return writes
}

// OperatorWrites is WritesBy for the operator.
func (c *Cluster) OperatorWrites(t testing.TB) []Write {
	t.Helper()
	return c.WritesBy(t, c.Product.Namespace, c.Product.Package)
}

func writeOf(event auditv1.Event) Write {
	object := event.ObjectRef
	ref := Ref{
		Resource:  schema.GroupVersionResource{Group: object.APIGroup, Version: object.APIVersion, Resource: object.Resource},
		Namespace: object.Namespace, Name: object.Name,
	}
	// The log places some requests for a Namespace inside it.
	if object.Resource == "namespaces" {
		ref.Namespace = ""
	}
	return Write{Ref: ref, Verb: event.Verb, Created: event.ResponseStatus.Code == http.StatusCreated}
}
