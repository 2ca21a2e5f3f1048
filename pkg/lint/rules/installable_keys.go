package rules

import (
	"bytes"
	"encoding/base64"
	"regexp"

	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// keyReach is how many bytes from a marker are looked at.
const keyReach = 512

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

func checkPrivateKeys(b *load.Bundle) []finding.Finding {
	var found []finding.Finding
	for _, f := range b.Files() {
		text := yamldoc.UTF8(f.Data)
		if offset := findKey(text); offset >= 0 {
			found = append(found, f.AtOffset(text, offset).Errorf("the file holds a private key"))
		} else if offset := findEncodedKey(text); offset >= 0 {
			found = append(found, f.AtOffset(text, offset).Errorf("the file holds a private key, base64-encoded"))
		}
	}
	return found
}

func findKey(text []byte) int {
	const marker = "PRIVATE KEY"
	return search(text, marker, func(window []byte) bool { return keyBody.Match(window[len(marker):]) })
}

func findEncodedKey(text []byte) int {
	for _, marker := range encodedMarkers {
		if offset := search(text, marker, decodesToKey); offset >= 0 {
			return offset
		}
	}
	return -1
}

func decodesToKey(window []byte) bool {
	lines := bytes.Fields(base64Run.Find(window))
	decoded, _ := base64.RawStdEncoding.AppendDecode(nil, bytes.Join(lines, nil)) // what comes before a ragged end is enough
	return findKey(decoded) >= 0
}

// search returns the first offset of marker at which the next keyReach bytes are accepted, or -1.
func search(text []byte, marker string, accept func(window []byte) bool) int {
	for from := 0; ; {
		i := bytes.Index(text[from:], []byte(marker))
		if i < 0 {
			return -1
		}

		offset := from + i
		end := min(len(text), offset+keyReach)
		if accept(text[offset:end]) {
			return offset
		}
		from = offset + 1
	}
}
