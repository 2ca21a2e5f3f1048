package sign

import (
	"bytes"
	"cmp"
	"runtime/debug"
	"slices"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/agones-operator/agones-olm/pkg/imageref"
)

// sbom lists the chart, the Go modules of the image's program, and the images that it is built on or names.
func (s *Signer) sbom(made ingredients, digest string) ([]byte, error) {
	var components []cdx.Component
	if s.isOfChart(made.Image) {
		components = append(components, s.chartComponent(made))
	}
	for _, base := range made.bases {
		program, err := s.Programs.Of(base)
		if err != nil {
			return nil, err
		}
		components = append(components, moduleComponents(program)...)
	}
	for _, used := range slices.Concat(made.baseImages(), made.Uses) {
		components = append(components, imageComponent(used))
	}

	// The platforms of an index have nearly the same modules.
	slices.SortFunc(components, func(a, b cdx.Component) int { return cmp.Compare(a.BOMRef, b.BOMRef) })
	components = slices.CompactFunc(components, func(a, b cdx.Component) bool { return a.BOMRef == b.BOMRef })

	itself := imageComponent(imageref.Pin(made.Identities[0], digest))
	if s.ChartName != "" {
		itself.Version = made.Version.String()
	}
	tool := cdx.Component{Type: cdx.ComponentTypeApplication, Name: "agones-olm", Version: s.ToolVersion}

	bom := cdx.NewBOM()
	bom.Metadata = &cdx.Metadata{Component: &itself, Tools: &cdx.ToolsChoice{Components: &[]cdx.Component{tool}}}
	bom.Components = &components

	var out bytes.Buffer
	err := cdx.NewBOMEncoder(&out, cdx.BOMFileFormatJSON).EncodeVersion(bom, cdx.SpecVersion1_6)
	return out.Bytes(), err
}

func (s *Signer) chartComponent(made ingredients) cdx.Component {
	name, v := s.ChartName, made.Version.Upstream().String()
	chart := cdx.Component{BOMRef: "chart:" + name + "@" + v, Type: cdx.ComponentTypeApplication, Name: name, Version: v, Description: "Helm chart"}
	if made.chart != (Chart{}) {
		chart.Hashes = hashes(made.chart.Digest)
		chart.ExternalReferences = &[]cdx.ExternalReference{{Type: cdx.ERTypeDistribution, URL: made.chart.URL}}
	}
	return chart
}

func moduleComponents(program *debug.BuildInfo) []cdx.Component {
	if program == nil {
		return nil
	}

	goVersion, _, _ := strings.Cut(strings.TrimPrefix(program.GoVersion, "go"), " ")
	components := []cdx.Component{moduleComponent("stdlib", goVersion)}
	for _, module := range program.Deps {
		linked := cmp.Or(module.Replace, module)
		components = append(components, moduleComponent(linked.Path, linked.Version))
	}
	return components
}

func moduleComponent(path, version string) cdx.Component {
	purl := "pkg:golang/" + path + "@" + strings.ReplaceAll(version, "+", "%2B")
	return cdx.Component{BOMRef: purl, Type: cdx.ComponentTypeLibrary, Name: path, Version: version, PackageURL: purl}
}

func imageComponent(reference string) cdx.Component {
	repository := imageref.Repository(reference)
	component := cdx.Component{BOMRef: reference, Type: cdx.ComponentTypeContainer, Name: repository}
	if digest := imageref.Digest(reference); digest != "" {
		component.Hashes = hashes(digest)
	} else {
		component.Version = strings.TrimPrefix(reference, repository+":")
	}
	return component
}

func hashes(digest string) *[]cdx.Hash {
	return &[]cdx.Hash{{Algorithm: cdx.HashAlgoSHA256, Value: hexOf(digest)}}
}
