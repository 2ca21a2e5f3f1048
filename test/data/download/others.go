package main

import "context"

// otherCharts names one version each of charts from several projects.
type otherCharts struct {
	Published []chartRepository `json:"published"`
	Tagged    []taggedCharts    `json:"tagged"`
}

// download makes dir one Helm repository of them all.
func (o otherCharts) download(ctx context.Context, dir, scratch string) error {
	var all []indexEntry
	for _, repository := range o.Published {
		entries, err := repository.downloadArchives(ctx, dir)
		if err != nil {
			return err
		}
		all = append(all, entries...)
	}
	for _, tagged := range o.Tagged {
		entries, err := tagged.packageAll(ctx, dir, scratch)
		if err != nil {
			return err
		}
		all = append(all, entries...)
	}
	return writeIndex(dir, all)
}
