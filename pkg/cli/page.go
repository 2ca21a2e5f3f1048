package cli

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agones-operator/agones-olm/pkg/page"
	"github.com/agones-operator/agones-olm/pkg/release"
	"github.com/agones-operator/agones-olm/pkg/sign"
)

// printPage is "status -o html".
func (a *app) printPage(ctx context.Context, project *release.Project, request release.StatusRequest) error {
	status, err := project.Status(ctx, request)
	if err != nil {
		return err
	}
	shown, err := project.Page(ctx, status, request.Registry)
	if err != nil {
		return err
	}
	for _, warning := range status.Warnings {
		a.progress.Say("Warning: " + warning)
	}

	// The commands are for a reader, who has other folders.
	reader := app{dir: ".", configName: strings.TrimSuffix(filepath.Base(a.configName), filepath.Ext(a.configName))}
	for i, build := range shown.Builds {
		if build.Withdrawn != "" {
			continue
		}
		which := []string{"--registry", request.Registry, "--version", build.Version.String()}
		shown.Builds[i].Commands = []string{
			reader.commandLine(slices.Concat([]string{"install"}, which, verifyingFlags(shown.SignedBy))...),
			reader.commandLine(slices.Concat([]string{"export", "bundle-yaml"}, which)...) + " | kubectl apply --server-side -f -",
		}
	}

	a.progress.clear()
	var html bytes.Buffer
	if err := page.Write(&html, shown); err != nil {
		return err
	}
	_, err = html.WriteTo(a.stdout)
	return err
}

func verifyingFlags(signedBy string) []string {
	switch identity, keyless := sign.IdentityIn(signedBy); {
	case keyless:
		return []string{"--certificate-identity", identity.Subject, "--certificate-oidc-issuer", identity.Issuer}
	case signedBy != "":
		return []string{"--key", "cosign.pub"}
	}
	return nil
}
