package config

import (
	"fmt"
	"regexp"
	"slices"
)

// Publish holds the defaults of the flags that shape images.
type Publish struct {
	Platforms   []string `yaml:"platforms" doc:"As --platform: linux/amd64, linux/arm64, linux/ppc64le or linux/s390x."`
	CatalogBase string   `yaml:"catalogBase" doc:"As --catalog-base: an opm image, builtin or scratch."`
	PinOperands *bool    `yaml:"pinOperands" doc:"As --pin-operands: pin the chart's images by digest. Default: true for a registry that is not on loopback."`
}

var platformName = regexp.MustCompile(`^(linux/)?(amd64|arm64(/v8)?|ppc64le|s390x)$`)

func (publish *Publish) check(p *problems) {
	for i, platform := range publish.Platforms {
		if !platformName.MatchString(platform) {
			p.addf(fmt.Sprintf("publish.platforms[%d]", i), "%q is not one of linux/amd64, linux/arm64, linux/ppc64le and linux/s390x", platform)
		}
	}
	if !slices.Contains([]string{"", "builtin", "scratch"}, publish.CatalogBase) {
		normalise(p, "publish.catalogBase", &publish.CatalogBase, ParseImage)
	}
}
