package imageref

import (
	"strings"
	"testing"
)

func TestPinReplacesTagAndDigest(t *testing.T) {
	old, digest := "sha256:"+strings.Repeat("0", 64), "sha256:"+strings.Repeat("1", 64)
	for image, repository := range map[string]string{
		"localhost:5000/games/operator":           "localhost:5000/games/operator",
		"localhost:5000/games/operator:v1":        "localhost:5000/games/operator",
		"localhost:5000/games/operator:v1@" + old: "localhost:5000/games/operator",
		"alpine": "docker.io/library/alpine",
	} {
		pinned := Pin(image, digest)
		if pinned != repository+"@"+digest || !Pinned(pinned) || Digest(pinned) != digest {
			t.Errorf("%s became %s", image, pinned)
		}
		if Pinned(repository) || Digest(repository) != "" {
			t.Errorf("%s counts as pinned", repository)
		}
	}
}
