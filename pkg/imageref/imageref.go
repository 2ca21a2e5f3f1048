// Package imageref takes image references apart and puts them together.
package imageref

import (
	"strings"

	"github.com/distribution/reference"
)

// Repository returns image, fully qualified, without its tag or digest. What is no reference stays as it is.
func Repository(image string) string {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return image
	}
	return named.Name()
}

// Tag returns image's tag, which is "latest" where it names none.
func Tag(image string) string {
	named, _ := reference.ParseNormalizedNamed(image) // what is no reference has no tag
	if tagged, hasTag := named.(reference.Tagged); hasTag {
		return tagged.Tag()
	}
	return "latest"
}

// Pin names the manifest with that digest in image's repository.
func Pin(image, digest string) string {
	return Repository(image) + "@" + digest
}

// Pinned reports whether image is named by digest.
func Pinned(image string) bool {
	return strings.Contains(image, "@")
}

// Digest returns the digest that image is pinned to, or nothing.
func Digest(image string) string {
	_, digest, _ := strings.Cut(image, "@")
	return digest
}

// DigestTag names the tag under which things about a pinned image are kept, such as REPOSITORY:sha256-HEX.sig.
func DigestTag(image, suffix string) string {
	return Repository(image) + ":" + strings.Replace(Digest(image), ":", "-", 1) + suffix
}
