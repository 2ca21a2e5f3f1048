package catalog

import (
	"fmt"
	"maps"
	"path"

	"github.com/agones-operator/agones-olm/pkg/fileset"
	"github.com/agones-operator/agones-olm/pkg/oci"
)

// An image with one chart's package has one record. In any other, RecordFile speaks only of the image, and each package
// has a file of its own beside it.

// PackageFile is where a catalog's image holds a chart's package.
func PackageFile(pkg string) string { return path.Join(oci.ConfigsDir, pkg, FileName) }

// ReleaseRecordFile is the record of a package that a chart project releases.
func ReleaseRecordFile(pkg string) string {
	return path.Join(path.Dir(RecordFile), "released", pkg+".json")
}

// HistoryDir has a file for each other package of which there is something to remember.
var HistoryDir = path.Join(path.Dir(RecordFile), "added")

// ReadState takes one chart's package, which may be none, out of the files of an image that this tool wrote.
func ReadState(files fileset.Set, pkg string) (State, error) {
	s := State{Rest: maps.Clone(files)}
	delete(s.Rest, RecordFile)

	var err error
	if recorded, exists := files[RecordFile]; exists {
		s.Record, err = ParseRecord(recorded)
		if err != nil {
			return State{}, err
		}
	}

	configs := files.Sub(oci.ConfigsDir).Names()
	switch own, isShared := files[ReleaseRecordFile(pkg)]; {
	case isShared:
		delete(s.Rest, ReleaseRecordFile(pkg))
		err = s.takeRecord(own)
	case s.Record.FormatVersion == sharedFormat:
		return s, nil
	case len(configs) != 1 || path.Base(configs[0]) != FileName:
		return State{}, fmt.Errorf("it is not a catalog of one package, so %w", oci.ErrForeign)
	case path.Dir(configs[0]) != pkg:
		s.Rest[ReleaseRecordFile(path.Dir(configs[0]))], err = s.Record.withImageOf(Record{}).in(sharedFormat)
		s.Record = Record{}.withImageOf(s.Record)
		return s, err
	}
	if err != nil {
		return State{}, err
	}

	s.YAML = files[PackageFile(pkg)]
	delete(s.Rest, PackageFile(pkg))
	s.Entries, err = ReadEntries(s.YAML, pkg)
	if err == nil && len(s.Entries) == 0 {
		err = fmt.Errorf("it lists no bundle, so %w", oci.ErrForeign)
	}
	return s, err
}

func (s *State) takeRecord(data []byte) error {
	own, err := ParseRecord(data)
	s.Record = own.withImageOf(s.Record)
	return err
}

// Files is the reverse of ReadState.
func (s State) Files(pkg string) (fileset.Set, error) {
	files := fileset.Set{}
	maps.Copy(files, s.Rest)

	var err error
	if len(s.Entries) > 0 {
		files[PackageFile(pkg)] = s.YAML
		if len(s.Rest) == 0 && len(s.Record.Channels) == 0 {
			files[RecordFile], err = s.Record.JSON()
			return files, err
		}
		files[ReleaseRecordFile(pkg)], err = s.Record.withImageOf(Record{}).in(sharedFormat)
		if err != nil {
			return nil, err
		}
	}
	files[RecordFile], err = Record{}.withImageOf(s.Record).in(sharedFormat)
	return files, err
}

// withImageOf returns what r says of its package, with what another record says of the image.
func (r Record) withImageOf(other Record) Record {
	r.Generation, r.Lineage, r.SignedBy = other.Generation, other.Lineage, other.SignedBy
	r.Base, r.BaseChosen, r.Platforms = other.Base, other.BaseChosen, other.Platforms
	return r
}
