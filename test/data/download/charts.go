package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"sigs.k8s.io/yaml"
)

// chartRepository names some versions of one chart in a Helm repository.
type chartRepository struct {
	URL      string   `json:"url"`
	Name     string   `json:"name"`
	Versions []string `json:"versions"`
}

// index is what the tests need of a Helm repository's index.yaml.
// It is not read with pkg/upstream, so that a fault there cannot spoil the data that tests it.
type index struct {
	APIVersion string                  `json:"apiVersion"`
	Entries    map[string][]indexEntry `json:"entries"`
}

type indexEntry struct {
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	AppVersion string   `json:"appVersion,omitempty"`
	Created    string   `json:"created"`
	Digest     string   `json:"digest"`
	URLs       []string `json:"urls"`
}

// download makes dir a Helm repository of only the pinned versions, so that upstream's next release changes no test.
func (r chartRepository) download(ctx context.Context, dir string) error {
	entries, err := r.downloadArchives(ctx, dir)
	if err != nil {
		return err
	}
	return writeIndex(dir, entries)
}

func (r chartRepository) downloadArchives(ctx context.Context, dir string) ([]indexEntry, error) {
	text, err := get(ctx, r.URL+"/index.yaml")
	if err != nil {
		return nil, err
	}
	var upstream index
	if err := yaml.Unmarshal(text, &upstream); err != nil {
		return nil, fmt.Errorf("%s/index.yaml: %w", r.URL, err)
	}

	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	var entries []indexEntry
	for _, version := range r.Versions {
		entry, err := r.downloadVersion(ctx, upstream.Entries[r.Name], version, dir)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func writeIndex(dir string, entries []indexEntry) error {
	local := index{APIVersion: "v1", Entries: map[string][]indexEntry{}}
	for _, entry := range entries {
		local.Entries[entry.Name] = append(local.Entries[entry.Name], entry)
	}

	text, err := yaml.Marshal(local)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "index.yaml"), text, 0o644)
}

func digestOf(archive []byte) string { return fmt.Sprintf("%x", sha256.Sum256(archive)) }

// downloadVersion saves an archive in dir, and returns its entry for that folder's index.
func (r chartRepository) downloadVersion(ctx context.Context, listed []indexEntry, version, dir string) (indexEntry, error) {
	position := slices.IndexFunc(listed, func(entry indexEntry) bool { return entry.Version == version })
	if position < 0 {
		return indexEntry{}, fmt.Errorf("%s/index.yaml does not list %s %s", r.URL, r.Name, version)
	}
	entry := listed[position]

	file := r.Name + "-" + version + ".tgz"
	address := cmp.Or(append(entry.URLs, file)...)
	if !strings.Contains(address, "://") {
		address = r.URL + "/" + address
	}
	archive, err := get(ctx, address)
	if err != nil {
		return indexEntry{}, err
	}
	if digest := digestOf(archive); digest != entry.Digest {
		return indexEntry{}, fmt.Errorf("%s has the digest %s, and the index says %s", file, digest, entry.Digest)
	}

	entry.URLs = []string{file}
	return entry, os.WriteFile(filepath.Join(dir, file), archive, 0o644)
}

var client = &http.Client{
	Timeout: 2 * time.Minute,
	Transport: transport.NewRetry(http.DefaultTransport, transport.WithRetryStatusCodes(
		http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout)),
}

func get(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()

	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", url, err)
	}
	return body, nil
}
