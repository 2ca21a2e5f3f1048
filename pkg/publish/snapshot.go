package publish

import "context"

// Snapshot is what a registry held when a run began. The zero Snapshot holds nothing.
type Snapshot struct {
	Catalog Catalog
	Tags    Tags
	// Reader fetches the images that those two name.
	Reader Reader
}

// Read takes a snapshot. It reads the catalog before the tags. A release writes them the other way round,
// so one that is under way cannot make the catalog seem to name a tag that is missing.
func Read(ctx context.Context, r Reader) (Snapshot, error) {
	found, err := r.Catalog(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	tags, err := r.Tags(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	return Snapshot{Catalog: found, Tags: tags, Reader: r}, nil
}
