package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/distribution/reference"

	"github.com/agones-operator/agones-olm/pkg/text"
)

// ParseRegistry reads HOST/NAMESPACE as people type it, with a scheme or a trailing slash.
func ParseRegistry(typed string) (string, error) {
	registry, err := withoutScheme(typed)
	if err != nil {
		return "", err
	}
	if _, err := reference.ParseNamed(registry + "/a/b"); err != nil {
		return "", fmt.Errorf("%q is not a registry host and lower-case namespace, such as quay.io/my-studio", typed)
	}
	return registry, nil
}

// ParseImage reads an image reference, and returns it fully qualified.
func ParseImage(typed string) (string, error) {
	image, err := withoutScheme(typed)
	if err != nil {
		return "", err
	}
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return "", fmt.Errorf("%q is not an image reference: %w", typed, err)
	}
	return reference.TagNameOnly(named).String(), nil
}

func withoutScheme(typed string) (string, error) {
	name := strings.TrimSpace(typed)
	for _, scheme := range []string{"https://", "http://", "docker://", "oci://"} {
		name = strings.TrimPrefix(name, scheme)
	}

	// Read as a URL, a lone token before the host is a login too.
	if text.Login(name) != "" || text.Login("://"+name) != "" {
		return "", errors.New("credentials do not belong in a registry name: log in, or set REGISTRY_USERNAME and REGISTRY_PASSWORD")
	}
	return strings.TrimRight(name, "/"), nil
}
