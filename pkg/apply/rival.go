package apply

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Undone says whose fields a change takes back, such as "kubectl-edit set .spec.replicas". The server records who sets a
// field, but not who removes one.
func (c Change) Undone() string {
	if c.stored == nil {
		return "somebody deleted or replaced it"
	}

	var undone []string
	for _, before := range c.Live.GetManagedFields() {
		lost := fieldsOf(before)
		for _, after := range c.stored.GetManagedFields() {
			if after.Manager == before.Manager {
				lost = lost.Difference(fieldsOf(after))
			}
		}
		if !lost.Empty() {
			undone = append(undone, fmt.Sprintf("%s set %s", before.Manager, strings.ReplaceAll(lost.Leaves().String(), "\n", ", ")))
		}
	}
	if len(undone) == 0 {
		return "somebody removed a field"
	}
	slices.Sort(undone)
	return strings.Join(undone, "; ")
}

func fieldsOf(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	fields := &fieldpath.Set{}
	if entry.FieldsV1 != nil {
		_ = fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())) // the server wrote it
	}
	return fields
}
