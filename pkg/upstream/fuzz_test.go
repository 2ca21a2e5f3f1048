package upstream

import (
	"io/fs"
	"testing"

	"github.com/agones-operator/agones-olm/test/fixture"
)

func FuzzIndexAndLock(f *testing.F) {
	f.Add([]byte(fixture.ReadFile(f, "../../config/sample/repository/index.yaml")))
	f.Add([]byte(fixture.ReadFile(f, "../../charts/sample/lock.yaml")))
	f.Fuzz(func(t *testing.T, data []byte) {
		listings, _, _ := parseIndex(data, "sample")
		for _, l := range listings {
			if l.fault == nil && len(l.digest) != 64 {
				t.Errorf("%s is usable without a digest", l.version)
			}
		}
		locked, _ := parseLock(data)
		for _, l := range locked {
			if l.Digest == "" {
				t.Errorf("%s is locked without a digest", l.Version)
			}
		}
	})
}

func FuzzUnpack(f *testing.F) {
	f.Add(fixture.Sample(f, "1.0.0").Archive(f))
	f.Fuzz(func(t *testing.T, archive []byte) {
		files, _ := unpack(archive)
		for name := range files {
			if !fs.ValidPath(name) {
				t.Errorf("%q escapes", name)
			}
		}
	})
}
