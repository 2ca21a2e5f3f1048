package render

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// State is what a release keeps from one render to the next: the data of its StateSecret. Clusters hold it, so the keys
// and what goes into each digest must never change.
//
//	revision, revision.inputs   the number that the chart sees, and the version and values that it stands for
//	NAME.crt, .key, .inputs     a certificate that the settings name, and a digest of the call that made it
//	generated.LABEL.HASH        any other generated value; a certificate has the three endings above
//	lookup.HASH                 one of the release's own objects, as the chart found it when the revision began
//	SECRET.json                 the keys of a shared Secret: the chart's own, and those that users added
//	rotations                   the texts that have rotated the certificates, and the old certificates in their grace
type State map[string]string

const (
	revisionKey     = "revision"
	generatedPrefix = "generated."
	lookupPrefix    = "lookup."
	rotationsKey    = "rotations"
	inputsSuffix    = ".inputs"
	recordSuffix    = ".json"
)

// StateSecret names the Secret that holds a release's State.
func StateSecret(release types.NamespacedName) types.NamespacedName {
	return types.NamespacedName{Namespace: release.Namespace, Name: release.Name + "-certificates"}
}

// StateOf reads a StateSecret. It gives an empty State for nil.
func StateOf(secret map[string]any) State {
	state := State{}
	for key, value := range secretData(secret) {
		state[key] = decode64(value)
	}
	return state
}

func (s State) secret(release types.NamespacedName) Object {
	data := map[string]any{}
	for key, value := range s {
		data[key] = encode64(value)
	}
	name := StateSecret(release)
	return Object{Unstructured: &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Secret", "type": "Opaque", "data": data,
		"metadata": map[string]any{"name": name.Name, "namespace": name.Namespace},
	}}}
}

// carriedInto returns the state that a render starts from. A generated value stays even if no template asks for it,
// because a volume may still hold data under that password.
func (s State) carriedInto(r revision) State {
	next := State{revisionKey: strconv.Itoa(r.number), revisionKey + inputsSuffix: r.inputs}
	for key, value := range s {
		lookupHolds := strings.HasPrefix(key, lookupPrefix) && !r.isNew
		if lookupHolds || strings.HasPrefix(key, generatedPrefix) {
			next[key] = value
		}
	}
	return next
}

// needsState spares a release its Secret if that would hold only a revision which nothing reads.
func (r *renderer) needsState() bool {
	const revisionKeys = 2
	if len(r.state) > revisionKeys || r.mentions(revisionField) {
		return true
	}
	// The overlay may read it too, and so may a value that goes through tpl.
	return hasAny([]byte(r.overlay+asJSON(r.top["Values"])), revisionField)
}

// revision is a release as its chart sees it. Only a change of the values or of the chart's version begins a new one,
// as only that would make somebody run "helm upgrade".
type revision struct {
	number int
	isNew  bool
	// inputs identifies the values and the version, and summary says the same at the start of the notes.
	inputs, summary string
}

func nextRevision(c *Chart, top common.Values, in Input) revision {
	values := digestOf(top["Values"])[:12]
	r := revision{
		inputs:  c.Version() + " " + values,
		summary: fmt.Sprintf("%s %s, values %s, ", c.Name(), strings.TrimPrefix(c.Version(), "v"), values),
	}

	before, isRecorded := in.State[revisionKey+inputsSuffix]
	if isRecorded {
		r.isNew = before != r.inputs
	} else {
		r.isNew = !strings.HasPrefix(in.Notes, r.summary)
	}

	last, _ := strconv.Atoi(in.State[revisionKey])
	r.number = max(last, 1)
	switch {
	case !in.IsUpgrade:
		r.number = 1
	case before != r.inputs:
		r.number++
	}
	return r
}

func (r revision) showTo(top common.Values) {
	release := top["Release"].(map[string]any)
	release["Revision"], release["IsInstall"], release["IsUpgrade"] = r.number, r.number == 1, r.number > 1
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func digestOf(value any) string { return digest(asJSON(value)) }

// asJSON gives nothing for what JSON cannot hold, as the template function toJson does.
func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func encode64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// decode64 gives nothing for text that is not base64.
func decode64(text string) string {
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return ""
	}
	return string(decoded)
}
