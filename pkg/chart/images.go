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
	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/imageref"
)

const imageRulesFile = "olm/images.json"

// imageRule rewrites an image in the rendered text, so an image that a user's values change is left alone.
type imageRule struct {
	From        string `json:"from"`
	Pattern     string `json:"pattern"`
	Replacement string `json:"replacement"`
}

// What may stand on either side of an image in the rendered text. A rule's pattern captures both, and puts them back.
const (
	imageStart = `([\s"'=])`
	fieldStart = `(image: +["']?)`
	imageEnd   = `([\s"'])`
	prefixEnd  = `([/:@])`
)

func newImageRule(start, from, end, to string) imageRule {
	return imageRule{From: from, Pattern: start + regexp.QuoteMeta(from) + end, Replacement: "${1}" + to + "${2}"}
}

var literalImage = regexp.MustCompile(`image: +["']?([^\s"'{}$]+)["']?[ \r]*\n`)

// writeImageRules replaces withdrawn images, spells out short names, which CRI-O refuses, and applies mirrors.
func (a *adaptation) writeImageRules() error {
	rules := []imageRule{} // never null
	for _, file := range a.templates() {
		for _, match := range literalImage.FindAllSubmatch(a.files[file], -1) {
			written := string(match[1])
			image, err := imageToRun(written, a.cfg.Images.Replace)
			if err != nil && a.settings.Driver == secondDriver {
				continue // prose or a comment; a container's image is checked once it is rendered
			}
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			if image != written {
				// A bare name such as "busybox" may also be a container's name, so only the field is rewritten.
				rules = append(rules, newImageRule(fieldStart, written, imageEnd, image))
			}
		}
	}
	for _, m := range a.cfg.Images.Mirrors {
		rules = append(rules, newImageRule(imageStart, m.Source, prefixEnd, m.Mirror))
	}

	return storeImageRules(a.files, rules)
}

// imageToRun gives the full name of an image that a template spells out, or what replaces it.
func imageToRun(written string, replacements []config.Replacement) (string, error) {
	image, err := config.ParseImage(written)
	if err != nil {
		return "", err
	}

	for _, r := range replacements {
		withdrawn, err := config.ParseImage(r.Repository)
		if err == nil && Repository(withdrawn) == Repository(image) {
			image = r.With
		}
	}
	return image, nil
}

func storeImageRules(files fileset.Set, rules []imageRule) error {
	data, err := json.MarshalIndent(rules, "", "  ")
	if err != nil {
		return err
	}
	files[imageRulesFile] = data
	return nil
}

// Pin returns the adapted chart changed to run each key of pins as its value.
func Pin(adapted fileset.Set, pins map[string]string) (fileset.Set, error) {
	var rules []imageRule
	if err := json.Unmarshal(adapted[imageRulesFile], &rules); err != nil {
		return nil, fmt.Errorf("%s: %w", imageRulesFile, err)
	}
	for _, image := range slices.Sorted(maps.Keys(pins)) {
		rules = append(rules, newImageRule(imageStart, image, imageEnd, pins[image]))
	}

	pinned := maps.Clone(adapted)
	if err := storeImageRules(pinned, rules); err != nil {
		return nil, err
	}
	return pinned, nil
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
		// An argument may be written as --flag=IMAGE.
		text := node.Value[strings.LastIndex(node.Value, "=")+1:]
		inImageField := key == "image" && text != "" && node.Tag == "!!str"
		if inImageField || looksLikeImage(text) {
			images = append(images, text)
		}
	}
	return images
}

func looksLikeImage(text string) bool {
	slash := strings.LastIndex(text, "/")
	return slash > 0 && strings.Contains(text[slash:], ":") && reference.ReferenceRegexp.MatchString(text)
}
