package chart

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"go.yaml.in/yaml/v3"

	"github.com/agones-operator/agones-olm/pkg/config"
	"github.com/agones-operator/agones-olm/pkg/internal/fileset"
	"github.com/agones-operator/agones-olm/pkg/internal/imageref"
)

const imageRulesFile = "olm/images.json"

// imageRule rewrites an image in the rendered text, so an image that a user's values change is left alone.
type imageRule struct {
	From        string `json:"from"`
	Pattern     string `json:"pattern"`
	Replacement string `json:"replacement"`
}

const (
	imageStart = `([\s"'=])`
	imageEnd   = `([\s"'])`
	prefixEnd  = `([/:@])`
)

func newImageRule(from, to, end string) imageRule {
	return imageRule{from, imageStart + regexp.QuoteMeta(from) + end, "${1}" + to + "${2}"}
}

var literalImage = regexp.MustCompile(`image: +["']?([^\s"'{}$]+)["']?[ \r]*\n`)

// writeImageRules replaces withdrawn images, spells out short names, which CRI-O refuses, and applies mirrors.
func (a *adaptation) writeImageRules() (err error) {
	rules := []imageRule{}
	for _, file := range a.templates() {
		for _, match := range literalImage.FindAllSubmatch(a.files[file], -1) {
			written := string(match[1])
			image, err := config.ParseImage(written)
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			for _, r := range a.cfg.Images.Replace {
				if withdrawn, err := config.ParseImage(r.Repository); err == nil && Repository(withdrawn) == Repository(image) {
					image = r.With
				}
			}
			if rule := newImageRule(written, image, imageEnd); image != written && !slices.Contains(rules, rule) {
				// A bare name such as "busybox" may also be a container's name.
				rule.Pattern = strings.Replace(rule.Pattern, imageStart, `(image: +["']?)`, 1)
				rules = append(rules, rule)
			}
		}
	}
	for _, m := range a.cfg.Images.Mirrors {
		rules = append(rules, newImageRule(m.Source, m.Mirror, prefixEnd))
	}
	a.files[imageRulesFile], err = json.MarshalIndent(rules, "", "  ")
	return err
}

// Pin returns the adapted chart changed to run each key of pins as its value.
func Pin(adapted fileset.Set, pins map[string]string) (fileset.Set, error) {
	var rules []imageRule
	if err := json.Unmarshal(adapted[imageRulesFile], &rules); err != nil {
		return nil, fmt.Errorf("%s: %w", imageRulesFile, err)
	}
	for _, image := range slices.Sorted(maps.Keys(pins)) {
		rules = append(rules, newImageRule(image, pins[image], imageEnd))
	}
	data, err := json.MarshalIndent(rules, "", "  ")
	pinned := maps.Clone(adapted)
	pinned[imageRulesFile] = data
	return pinned, err
}

// Repository returns image without its tag or digest.
func Repository(image string) string {
	return imageref.Repository(image)
}

// imagesIn finds containers' images, and those that are passed on in an env value or an argument.
func imagesIn(node *yaml.Node, key string) []string {
	var images []string
	switch node.Kind {
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			images = append(images, imagesIn(pair[1], pair[0].Value)...)
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			images = append(images, imagesIn(item, key)...)
		}
	default:
		text := node.Value[strings.LastIndex(node.Value, "=")+1:]
		if key == "image" && text != "" || looksLikeImage(text) {
			images = append(images, text)
		}
	}
	return images
}

func looksLikeImage(text string) bool {
	slash := strings.LastIndex(text, "/")
	return slash > 0 && strings.Contains(text[slash:], ":") && reference.ReferenceRegexp.MatchString(text)
}
