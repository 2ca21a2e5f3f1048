package edit

import (
	"encoding/base64"
	"math/rand/v2"
)

// Object adds a manifest named operator. rest follows the name's line, so it can add to the metadata.
func Object(apiVersion, kind, rest string) Edit {
	head := "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata:\n  name: operator\n"
	return File("manifests/extra.yaml").Put(head + rest)
}

// ExampleSpec replaces the spec of the CSV's example with the given JSON.
func ExampleSpec(spec string) Edit { return CSV.Swap(`{"size": 3}`, spec) }

// InSpec adds a line to the CSV's spec.
func InSpec(line string) Edit { return CSV.Swap("\nspec:\n", "\nspec:\n  "+line+"\n") }

// AsV1beta1 rewrites the CRD in that API version.
func AsV1beta1() Edit {
	return All(CRD.CutFrom("  versions:"), CRD.Swap("k8s.io/v1", "k8s.io/v1beta1"), CRD.Append("  version: v1\n"))
}

// Bulk adds a ConfigMap with so many bytes of Noise.
func Bulk(size int) Edit {
	return Object("v1", "ConfigMap", "data:\n  bulk: "+base64.StdEncoding.EncodeToString(Noise(size))+"\n")
}

// Noise does not compress, and is the same every time.
func Noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it cannot fail
	return data
}
