package check

import (
	"bytes"
	"encoding/base64"
	"regexp"

	"github.com/agones-operator/agones-olm/pkg/internal/yamldoc"
)

var (
	// keyBody follows the words PRIVATE KEY in a real key, and not in prose or in a placeholder.
	// It allows for the headers of an encrypted key, and for line breaks written as \n.
	keyBody = regexp.MustCompile(`^(?: BLOCK)?-----(?:(?:\s|\\+[rn])+[\w-]+: [^\n\\]*)*(?:\s|\\+[rn])*[A-Za-z0-9+/]{40}`)
	// base64Run may be folded over several lines.
	base64Run = regexp.MustCompile(`^[A-Za-z0-9+/\s]+`)
)

// encodedMarkers are "-----BEGIN " in base64, at each of the three places that it can take in a group of bytes.
// Each starts at a whole group, so decoding can start there.
var encodedMarkers = []string{"LS0tLS1CRUdJ", "LS0tLUJFR0lO", "LS0tQkVHSU4g"}

func checkPrivateKeys(b *bundle) []Finding {
	var found []Finding
	for _, f := range b.files() {
		text := yamldoc.UTF8(f.data)
		report := func(offset int, form string) {
			found = append(found, f.line(1+bytes.Count(text[:offset], []byte("\n"))).errorf("the file holds a private key%s", form))
		}
		if offset := findKey(text); offset >= 0 {
			report(offset, "")
		} else if offset := findEncodedKey(text); offset >= 0 {
			report(offset, ", base64-encoded")
		}
	}
	return found
}

func findKey(text []byte) int {
	const marker = "PRIVATE KEY"
	return search(text, marker, func(rest []byte) bool {
		const reach = 512
		return keyBody.Match(rest[len(marker):min(len(rest), reach)])
	})
}

func findEncodedKey(text []byte) int {
	for _, marker := range encodedMarkers {
		offset := search(text, marker, func(rest []byte) bool {
			const reach = 512
			encoded := bytes.Join(bytes.Fields(base64Run.Find(rest[:min(len(rest), reach)])), nil)
			// What was decoded before a ragged end is enough.
			decoded, _ := base64.RawStdEncoding.AppendDecode(nil, encoded)
			return findKey(decoded) >= 0
		})
		if offset >= 0 {
			return offset
		}
	}
	return -1
}

// search returns the first offset of marker at which the rest of text is accepted, or -1.
func search(text []byte, marker string, accept func(rest []byte) bool) int {
	for offset := 0; ; offset++ {
		i := bytes.Index(text[offset:], []byte(marker))
		if i < 0 {
			return -1
		}
		if offset += i; accept(text[offset:]) {
			return offset
		}
	}
}
