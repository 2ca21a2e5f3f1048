package render

import (
	"crypto/x509"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	// GraceAnnotation is on a Secret whose trusted certificates have a grace. It is the end of one that runs, or NoGrace.
	GraceAnnotation = "agones-olm/grace"
	// NoGrace says that an old certificate must go at once, even while pods still show it.
	NoGrace = "none"

	defaultGrace = 7 * 24 * time.Hour
)

// rotations is the record of what operator.rotateCertificates has asked for.
type rotations struct {
	// Text goes into each certificate's inputs. Earlier has digests of the texts before it, which rotate nothing again.
	Text    string   `json:"text"`
	Earlier []string `json:"earlier,omitempty"`
	// Retired has the rotations whose grace still runs, oldest first.
	Retired []retired `json:"retired,omitempty"`

	// isAsked says that this render has brought a new text.
	isAsked bool
	grace   time.Duration
}

// retired holds the certificates that one rotation has replaced, by name. Only one that is served has its key.
type retired struct {
	At           time.Time          `json:"at"`
	Certificates map[string]KeyPair `json:"certificates"`
}

func nextRotations(state State, values map[string]any, now time.Time) (*rotations, error) {
	r := &rotations{grace: defaultGrace}
	_ = json.Unmarshal([]byte(state[rotationsKey]), r) // there is no record before the first rotation

	if given := ownValue(values, "rotationGrace"); given != "" {
		var err error
		r.grace, err = time.ParseDuration(given)
		if err != nil || r.grace < 0 {
			return nil, fmt.Errorf("operator.rotationGrace is %q, and must be a time such as 48h or 0s", given)
		}
	}
	r.Retired = slices.DeleteFunc(r.Retired, func(old retired) bool { return !now.Before(old.At.Add(r.grace)) })

	const remembered = 100
	mark := func(text string) string { return digest(text)[:10] }
	text := ownValue(values, "rotateCertificates")
	r.isAsked = text != "" && text != r.Text && !slices.Contains(r.Earlier, mark(text))
	if r.isAsked && r.Text != "" {
		r.Earlier = append(r.Earlier[max(0, len(r.Earlier)+1-remembered):], mark(r.Text))
	}
	if r.isAsked {
		r.Text = text
	}
	return r, nil
}

// retire begins the grace of a certificate that is being replaced, if a rotation is the cause.
func (r *rotations) retire(named Certificate, old KeyPair, now time.Time) {
	if !r.isAsked || r.grace == 0 || named.Grace == "" {
		return
	}
	if named.Grace != Served {
		old.Key = ""
	}

	at := now.UTC().Truncate(time.Second)
	if len(r.Retired) == 0 || !r.Retired[len(r.Retired)-1].At.Equal(at) {
		r.Retired = append(r.Retired, retired{At: at, Certificates: map[string]KeyPair{}})
	}
	if latest := r.Retired[len(r.Retired)-1].Certificates; latest[named.Name].Cert == "" {
		latest[named.Name] = old
	}
}

// served gives the oldest certificate in its grace that can stand for the current one, which every client then accepts.
// A chain from the old CA to the new would need that CA's key, which a release that Helm made does not have.
func (r *rotations) served(name string, current KeyPair, now time.Time) KeyPair {
	for _, each := range r.Retired {
		old := each.Certificates[name]
		if old.Key == "" {
			continue
		}
		was, is := old.leaf(), current.leaf()
		if was != nil && is != nil && now.Before(was.NotAfter) && haveSameHosts(was, is) {
			return old
		}
	}
	return current
}

func haveSameHosts(a, b *x509.Certificate) bool {
	return slices.Equal(a.DNSNames, b.DNSNames) && slices.EqualFunc(a.IPAddresses, b.IPAddresses, net.IP.Equal)
}

// keepOldTrust adds the certificates in their grace wherever a Secret trusts their successors.
func (r *renderer) keepOldTrust(objects []Object) ([]Object, error) {
	if len(r.rotations.Retired) == 0 && r.rotations.grace > 0 {
		return objects, nil
	}

	for i, o := range objects {
		if o.GetKind() != "Secret" {
			continue
		}
		data, trustsOurs := r.withOldTrust(secretData(o.Object))
		if !trustsOurs {
			continue
		}

		mark := NoGrace
		if len(r.rotations.Retired) > 0 {
			r.graceEnds = r.rotations.Retired[0].At.Add(r.rotations.grace)
			mark = r.graceEnds.Format(time.RFC3339)
		}
		marked := withData(o, data).DeepCopy()
		marked.SetAnnotations(with(marked.GetAnnotations(), GraceAnnotation, mark))
		objects[i] = o.with(marked.Object)
	}
	return objects, nil
}

func (r *renderer) withOldTrust(data map[string]string) (widened map[string]string, trustsOurs bool) {
	widened = maps.Clone(data)
	for key, encoded := range data {
		text := decode64(encoded)
		if hasPrivateKey(text) {
			return data, false // its certificate is somebody's own
		}

		for _, named := range r.Settings.Certificates {
			current := r.state[named.Name+crtSuffix]
			if named.Grace != Trusted || current == "" || !strings.Contains(text, current) {
				continue
			}
			for _, old := range r.rotations.Retired {
				text += old.Certificates[named.Name].Cert
			}
			widened[key], trustsOurs = encode64(text), true
		}
	}
	return widened, trustsOurs
}

func with(texts map[string]string, key, value string) map[string]string {
	joined := map[string]string{}
	maps.Copy(joined, texts)
	joined[key] = value
	return joined
}

// ownValue gives one of the OwnValues as text.
func ownValue(values map[string]any, key string) string {
	given, _, _ := unstructured.NestedFieldNoCopy(values, "operator", key)
	if !isSet(given) {
		return ""
	}
	return fmt.Sprint(given)
}
