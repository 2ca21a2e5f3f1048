package chartrepo

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/version"
	"github.com/agones-operator/agones-olm/test/fixture"
)

var anyDigest = digestOf(nil)

// FuzzIndex holds that whatever an index can get into a lock file can be read from it again.
func FuzzIndex(f *testing.F) {
	f.Add(fixture.ReadFile(f, "../../config/sample/repository/index.yaml"))
	f.Add("entries: {sample: [&a {version: 1.2, urls: [oci://a/b], created: 0000-01-01T09:00:00+01:00}, {<<: *a, version: v1.0.0-rc}]}")
	f.Add(`{"entries": {"sample": [{"version": "1.0.0", "urls": ["a"], "digest": null, "created": "9999-12-31 22:00:00-01:00"}]}}`)
	f.Add("entries: {sample: [{version: 1.0.0, urls: [a], created: 9999-12-31T23:00:00-02:00}]}")
	f.Fuzz(func(t *testing.T, index string) {
		found, _ := parseIndex([]byte(index), "sample")
		var entries []Locked
		for _, l := range found.listings {
			if l.fault == nil {
				entries = append(entries, Locked{Version: l.version, URL: "file:///a.tgz", Digest: cmp.Or(l.digest, anyDigest), Date: l.date})
			}
		}
		checkLockComesBack(t, entries)
	})
}

func FuzzLock(f *testing.F) {
	f.Add(fixture.ReadFile(f, "../../charts/sample/lock.yaml"))
	f.Add("{formatVersion: '1', charts: [&a {version: v1.0.0-rc, url: a, date: 2026-01-15, digest: '" + anyDigest + "'}, {<<: *a, version: 2.0.0}]}")
	f.Fuzz(func(t *testing.T, lock string) {
		if entries, err := parseLock([]byte(lock)); err == nil {
			checkLockComesBack(t, entries)
		}
	})
}

func checkLockComesBack(t *testing.T, entries []Locked) {
	written, err := marshalLock(entries)
	fixture.Must(t, err)
	read, err := parseLock(written)
	same := slices.EqualFunc(entries, read, func(a, b Locked) bool {
		return a.Version == b.Version && a.URL == b.URL && a.Digest == b.Digest && a.Date.Equal(b.Date)
	})
	if err != nil || !same {
		t.Errorf("wrote %v, and read %v, %v", entries, read, err)
	}
}

// FuzzUnpack takes its input both as an archive and as the tar inside one: few changes get past gzip's checksum.
func FuzzUnpack(f *testing.F) {
	small := fixture.Chart{Name: "a", Files: map[string][]byte{
		"Chart.yaml":  []byte("{name: a, version: 1.0.0, appVersion: v1.0.0}"),
		"values.yaml": []byte("image: {tag: 1.0.0}"),
	}}
	archive := small.Archive(f, &tar.Header{Name: "a/t/" + strings.Repeat("x", 100)}, &tar.Header{Name: "a/u/v"})
	zip, err := gzip.NewReader(bytes.NewReader(archive))
	fixture.Must(f, err)
	inner, err := io.ReadAll(zip)
	fixture.Must(f, err)
	f.Add(archive)
	f.Add(inner)

	f.Fuzz(func(t *testing.T, data []byte) {
		fromArchive, _ := unpack(data)
		fromTar, _ := readEntries(tar.NewReader(bytes.NewReader(data)))
		for _, files := range []fileset.Set{fromArchive, fromTar} {
			for name := range files {
				if !fs.ValidPath(name) || name == "." {
					t.Errorf("%q escapes", name)
				}
			}
			_ = checkIdentity(files, version.Version{Major: 1}, config.Chart{Name: "a", TagValue: "image.tag"}) // it must not panic
		}
	})
}
