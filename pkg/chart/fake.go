package chart

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/agones-operator/agones-olm/pkg/render"
)

// Lookup is a kind that templates read from the cluster, by name or as a list.
type Lookup struct {
	Resource schema.GroupResource
	List     bool
}

// fakeCluster holds the objects of the render before, and every namespace. It notes what it is asked for.
type fakeCluster struct {
	// namespace is that of the objects that name none.
	namespace string
	objects   []render.Object
	lookups   map[Lookup]bool
}

func newFakeCluster(namespace string) *fakeCluster {
	return &fakeCluster{namespace: namespace, lookups: map[Lookup]bool{}}
}

func (c *fakeCluster) Lookup(_ context.Context, q render.Query) (map[string]any, error) {
	c.lookups[Lookup{Resource: resourceOf(schema.FromAPIVersionAndKind(q.APIVersion, q.Kind)), List: q.Name == ""}] = true

	items := []any{}
	for _, o := range c.objects {
		sameKind := o.GetKind() == q.Kind && o.GetAPIVersion() == q.APIVersion
		sameNamespace := q.Namespace == "" || q.Namespace == cmp.Or(o.GetNamespace(), c.namespace)
		switch {
		case !sameKind || !sameNamespace || o.Hook() != "":
		case q.Name == "":
			items = append(items, o.AsStored().Object)
		case q.Name == o.GetName():
			return o.AsStored().Object, nil
		}
	}

	switch {
	case q.Name == "":
		return map[string]any{"items": items}, nil
	case q.Kind == "Namespace":
		return map[string]any{"metadata": map[string]any{"name": q.Name}}, nil
	}
	return nil, nil
}

// fakeGenerator gives another result at each call, and the same ones in each run. Real keys would take longer than
// everything else together, and real chance could reach a bundle.
type fakeGenerator struct{ calls int }

func (g *fakeGenerator) KeyPair(string, []any) (render.KeyPair, error) {
	g.calls++
	return render.FakeKeyPair(g.calls), nil
}

func (g *fakeGenerator) Value(function string, args []any) (string, error) {
	const letters, digits = "bcdghjkmpqvwxz", "123456789"
	g.calls++

	var first, last any
	if len(args) > 0 {
		first, last = args[0], args[len(args)-1]
	}
	switch function {
	case "randAlpha", "randAlphaNum", "randAscii", "randBytes":
		return g.text(letters, cast.ToInt(first)), nil
	case "randNumeric":
		return g.text(digits, cast.ToInt(first)), nil
	case "randInt":
		low, high := cast.ToInt(first), cast.ToInt(last)
		return strconv.Itoa(low + g.calls%max(1, high-low)), nil
	case "shuffle":
		return cast.ToString(first), nil
	}
	return g.text(letters, 36), nil
}

func (g *fakeGenerator) text(alphabet string, length int) string {
	seed := sha256.Sum256(fmt.Append(nil, g.calls))
	var out strings.Builder
	for i := range length {
		out.WriteByte(alphabet[int(seed[i%len(seed)])%len(alphabet)])
	}
	return out.String()
}
