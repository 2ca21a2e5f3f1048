package oci

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	specs "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/agones-operator/agones-olm/pkg/bounded"
)

// CheckMarker fails unless the folder's oci-layout is whole. Other tools open no layout without it.
func CheckMarker(dir string) error {
	data, err := bounded.ReadFile(filepath.Join(dir, specs.ImageLayoutFile), bounded.Settings)
	if err != nil {
		return err
	}
	var marker specs.ImageLayout
	if json.Unmarshal(data, &marker) != nil || marker.Version == "" {
		return fmt.Errorf("its file %s is damaged", specs.ImageLayoutFile)
	}
	return nil
}

// mark writes oci-layout in one step, unless it is whole.
func (l *Layout) mark() error {
	if CheckMarker(l.Dir) == nil {
		return nil
	}
	marker := fmt.Appendf(nil, `{"imageLayoutVersion":%q}`, specs.ImageLayoutVersion)
	return l.replaceFile(l.path(specs.ImageLayoutFile), bytes.NewReader(marker))
}

// refuseOtherFiles refuses a folder that holds anything but a layout, or what a killed run has left of one.
func (l *Layout) refuseOtherFiles(files []os.DirEntry) error {
	files = slices.DeleteFunc(files, isHalfWritten)
	if _, err := os.Stat(l.path(specs.ImageLayoutFile)); err != nil && len(files) > 0 {
		return fmt.Errorf("%s is neither empty nor an OCI layout: it holds %s, and no %s", l.Dir, files[0].Name(), specs.ImageLayoutFile)
	}
	return nil
}
