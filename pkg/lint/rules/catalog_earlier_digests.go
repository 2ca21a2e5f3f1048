package rules

import (
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/agones-operator/agones-olm/pkg/imageref"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/lint/load"
)

func checkDigestsKept(c CatalogWithEarlier) []finding.Finding {
	var found []finding.Finding
	for _, earlier := range c.Earlier {
		for _, was := range earlier.Packages {
			if now := c.Package(was.Name); now != nil {
				found = append(found, changedInPackage(was, now, earlier.Name)...)
			}
		}
	}
	return found
}

func changedInPackage(was, now *load.Package, earlierName string) []finding.Finding {
	published := map[string]declcfg.Bundle{}
	for _, b := range was.Bundles {
		published[b.Value.Name] = b.Value
	}

	var found []finding.Finding
	for _, b := range now.Bundles {
		if before, after, changed := changedImage(published[b.Value.Name], b.Value); changed {
			found = append(found, b.At("image").Errorf("%s has the image %s, and in %s it has %s", b.Value.Name, after, earlierName, before))
		}
	}
	return found
}

// changedImage also compares the related images, which tell where the bundle itself is named by a tag.
func changedImage(was, now declcfg.Bundle) (before, after string, changed bool) {
	if differInDigest(was.Image, now.Image) {
		return was.Image, now.Image, true
	}

	// Not every name is unique, so an image counts as changed only if its digest is gone altogether.
	kept := map[string]bool{}
	for _, related := range now.RelatedImages {
		kept[imageref.Digest(related.Image)] = true
	}
	for _, old := range was.RelatedImages {
		for _, related := range now.RelatedImages {
			isCounterpart := old.Name != "" && old.Name == related.Name
			if isCounterpart && differInDigest(old.Image, related.Image) && !kept[imageref.Digest(old.Image)] {
				return old.Image, related.Image, true
			}
		}
	}
	return "", "", false
}

// differInDigest leaves the repository out, since a mirror has another. A tag may stand for any digest.
func differInDigest(a, b string) bool {
	return imageref.Pinned(a) && imageref.Pinned(b) && imageref.Digest(a) != imageref.Digest(b)
}
