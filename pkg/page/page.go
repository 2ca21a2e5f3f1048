// Package page writes what a registry has published as one web page, which loads nothing from elsewhere.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"time"

	"github.com/agones-operator/agones-olm/pkg/diff"
	"github.com/agones-operator/agones-olm/pkg/version"
)

// Catalog is all that the page shows.
type Catalog struct {
	Title, Summary string
	// Image is the reference that clusters follow.
	Image, Digest, SignedBy string
	// Head is the newest build of the default channel.
	Head version.Version
	// Builds has the oldest first.
	Builds []Build
}

// Build is one build, in the catalog or withdrawn from it. What is empty is not shown.
type Build struct {
	Version  version.Version
	Date     time.Time
	Channels []string
	// Kubernetes is the range that it supports.
	Kubernetes                 string
	OperatorImage, BundleImage string
	// Images are those that its chart runs.
	Images          []string
	Signature, Test string
	// Reason is why a rebuild was made. Deprecated and Withdrawn are the publisher's messages.
	Reason, Deprecated, Withdrawn string
	Commands                      []string
	// Next is nil where a cluster stays.
	Next *Hop
}

// Hop is one upgrade.
type Hop struct {
	To      version.Version
	Channel string
	Changes diff.Document
	// Problem says why the changes are not known.
	Problem string
}

// State is the word for a build that clusters should leave, or empty.
func (b Build) State() string {
	switch {
	case b.Withdrawn != "":
		return "withdrawn"
	case b.Deprecated != "":
		return "deprecated"
	}
	return ""
}

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Write gives the same bytes for the same catalog.
func Write(w io.Writer, c Catalog) error {
	parsed, err := template.New("page").Parse(markup)
	if err != nil {
		return err
	}
	newestFirst := slices.Clone(c.Builds)
	slices.Reverse(newestFirst)

	return parsed.Execute(w, struct {
		Catalog
		NewestFirst []Build
		Graph       graph
		Style       template.CSS
		Script      template.JS
		Policy      string
	}{c, newestFirst, layOut(newestFirst), template.CSS(style), template.JS(script), policy()})
}

// policy has the browser refuse everything but our own style and script.
func policy() string {
	source := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; img-src data:; style-src " + source(style) + "; script-src " + source(script)
}
