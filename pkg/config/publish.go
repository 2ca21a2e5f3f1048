package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Publish holds the defaults of the flags that shape images and the catalog.
type Publish struct {
	Platforms   []string          `yaml:"platforms" doc:"As --platform: linux/amd64, linux/arm64, linux/ppc64le or linux/s390x."`
	CatalogBase string            `yaml:"catalogBase" doc:"As --catalog-base: an opm image, builtin or scratch."`
	Channel     string            `yaml:"channel" doc:"As --channel: the one channel that new versions go to, until they are promoted. Default: their usual channels."`
	Labels      map[string]string `yaml:"labels" doc:"More labels for every new image. They win over name, vendor, version, release, summary, description and maintainer."`
	PinOperands *bool             `yaml:"pinOperands" doc:"As --pin-operands: pin the chart's images by digest. Default: true for a registry that is not on loopback."`
}

var platformName = regexp.MustCompile(`^(linux/)?(amd64|arm64(/v8)?|ppc64le|s390x)$`)

// reservedLabel matches what is no name, and the labels that OLM reads or that the config's other keys give.
var reservedLabel = regexp.MustCompile(`^$|\s|^agones-olm/|^operators\.operatorframework\.io\.|` +
	`^org\.opencontainers\.image\.(title|description|version|source|vendor|licenses|created|base\..*)$`)

var channelName = regexp.MustCompile(`^[A-Za-z0-9][\w.+-]{0,62}$`)

// CheckChannel refuses what is no channel's name.
func CheckChannel(name string) error {
	if !channelName.MatchString(name) {
		return fmt.Errorf("%q is not a channel's name, such as stable or fast-v1", name)
	}
	return nil
}

// CheckChartChannel also refuses the channels that a chart's version joins only along with stable.
func CheckChartChannel(name string) error {
	if strings.HasPrefix(name, "stable-v") {
		return errors.New("a minor's channel follows stable, so name that one")
	}
	return CheckChannel(name)
}

func (publish *Publish) check(p *problems) {
	if err := CheckChartChannel(publish.Channel); err != nil && publish.Channel != "" {
		p.addf("publish.channel", "%v", err)
	}
	for _, key := range slices.Sorted(maps.Keys(publish.Labels)) {
		if reservedLabel.MatchString(key) {
			p.addf("publish.labels", "%q is not a label that can be set here", key)
		}
	}
	for i, platform := range publish.Platforms {
		if !platformName.MatchString(platform) {
			p.addf(fmt.Sprintf("publish.platforms[%d]", i), "%q is not one of linux/amd64, linux/arm64, linux/ppc64le and linux/s390x", platform)
		}
	}
	if !slices.Contains([]string{"", "builtin", "scratch"}, publish.CatalogBase) {
		normalise(p, "publish.catalogBase", &publish.CatalogBase, ParseImage)
	}
}
