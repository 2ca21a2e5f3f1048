package release

import (
	"context"
	"errors"
	goversion "go/version"
	goruntime "runtime"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/catalog"
	"github.com/agones-operator/agones-olm/pkg/gobuild"
	"github.com/agones-operator/agones-olm/pkg/memo"
	"github.com/agones-operator/agones-olm/pkg/oci"
	"github.com/agones-operator/agones-olm/pkg/project"
	"github.com/agones-operator/agones-olm/pkg/registry"
	"github.com/agones-operator/agones-olm/pkg/sign"
)

// todaysRuntime is what the operator of a build would run on, if it were made now.
type todaysRuntime struct {
	fingerprint string
	// goVersion is empty without Go. Then nothing is known of the Go that a build would use.
	goVersion string

	client   registry.Store
	programs sign.Programs
	bases    memo.Once[string, []string]
}

func (p *Project) todaysRuntime(ctx context.Context) *todaysRuntime {
	goVersion, _ := gobuild.Operator.GoVersion(ctx, goruntime.GOARCH)
	return &todaysRuntime{fingerprint: project.RuntimeFingerprint(p.Config), goVersion: goVersion, client: p.Registry}
}

// isNewerThan looks at a published operator's source and libraries, its base image and its Go.
// One that is lost, or of which the record says nothing, counts as older.
func (t *todaysRuntime) isNewerThan(ctx context.Context, store registry.Store, reference string, recorded catalog.Fingerprints) (bool, error) {
	if recorded.Parts.Runtime != t.fingerprint {
		return true, nil
	}

	artifact, err := registry.Open(ctx, store, reference)
	if errors.Is(err, registry.ErrNotFound) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	bases, _, err := oci.Unpack(artifact)
	if err != nil {
		return false, err
	}

	if moved, err := t.baseMoved(ctx, bases); err != nil || moved {
		return moved, err
	}
	program, err := t.programs.Of(bases[0])
	if err != nil {
		return false, err
	}
	runtime := runtimeOf(bases[0], program)
	return t.compilesLike(runtime) && goversion.Compare(goRelease(runtime.Go), goRelease(t.goVersion)) < 0, nil
}

// compilesLike reports whether the Go of a published runtime can be compared with today's.
func (t *todaysRuntime) compilesLike(runtime Runtime) bool {
	return t.goVersion != "" && runtime.Go != ""
}

// goRelease drops the experiments that may follow a toolchain's version.
func goRelease(toolchain string) string {
	release, _, _ := strings.Cut(toolchain, " ")
	return release
}

// baseMoved reports whether a base's name leads to other bytes today.
func (t *todaysRuntime) baseMoved(ctx context.Context, bases []oci.Base) (bool, error) {
	for _, base := range bases {
		name, digest := base.Origin()
		if name == "" {
			continue
		}

		digests, err := t.bases.Do(name, func() ([]string, error) { return t.digestsOf(ctx, name) })
		if err != nil {
			return false, err
		}
		if !slices.Contains(digests, digest) {
			return true, nil
		}
	}
	return false, nil
}

func (t *todaysRuntime) digestsOf(ctx context.Context, name string) ([]string, error) {
	artifact, err := registry.Open(ctx, t.client, name)
	if err != nil {
		return nil, err
	}
	manifests, err := oci.Manifests(artifact)
	if err != nil {
		return nil, err
	}

	var digests []string
	for _, manifest := range manifests {
		digest, err := manifest.Digest()
		if err != nil {
			return nil, err
		}
		digests = append(digests, digest.String())
	}
	return digests, nil
}
