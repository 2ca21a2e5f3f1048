package load

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/agones-operator/agones-olm/pkg/lint/apiserver"
	"github.com/agones-operator/agones-olm/pkg/lint/finding"
	"github.com/agones-operator/agones-olm/pkg/yamldoc"
)

// File is one file of a bundle. Its Document is the first that is not empty.
type File struct {
	Document
	// Path is relative to the bundle.
	Path string
	Data []byte
	// EstimatedSize is somewhat more than the file takes of the ConfigMap that OLM unpacks the bundle into.
	EstimatedSize int64
	// Further holds the start of each document after the first.
	Further []finding.Place

	// Object is the manifest as operator-framework's validators take it. For a CRD it holds only kind and name.
	Object *unstructured.Unstructured
	// Typed is the manifest as OLM creates it, if it is of a built-in kind other than a CRD or the CSV.
	Typed apiserver.Object
	csv   *v1alpha1.ClusterServiceVersion
	crd   *CRD

	Notes []yamldoc.Note
	// Unreadable is what no tool gets past, Misread what only we do, and Mistyped what the API server refuses.
	Unreadable, Misread, Mistyped []finding.Finding
}

// IsCSV reports whether the file holds a ClusterServiceVersion that could be decoded.
func (f *File) IsCSV() bool { return f.csv != nil }

// IsCRD reports whether the file holds a CustomResourceDefinition that could be decoded.
func (f *File) IsCRD() bool { return f.crd != nil }

func readBundleFile(fsys fs.FS, bundleName, path string, budget *yamldoc.Budget, cache *Cache) *File {
	f := &File{Document: Document{File: finding.Join(bundleName, path)}, Path: path}
	if budget.Spent() {
		return f // the file that spent it says so
	}
	if err := f.read(fsys, budget, cache); err != nil {
		f.Unreadable = append(f.Unreadable, f.Failure(err))
	}
	return f
}

func (f *File) read(fsys fs.FS, budget *yamldoc.Budget, cache *Cache) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the Kubernetes libraries cannot process this file: %v", cause)
		}
	}()

	f.Data, err = readLimited(fsys, f.Path)
	if err != nil {
		return err
	}
	f.EstimatedSize = cache.estimatePacked(f.Data)

	if err := f.parse(budget); err != nil {
		return err
	}
	f.Misread = misreadBundleFile(f.File, f.Data)

	switch {
	case !f.isManifest():
		return nil
	case len(f.Data) == 0:
		return errors.New("the file is empty")
	case f.Root == nil:
		return nil // Misread says that it holds only comments
	}
	return f.decodeManifest(cache)
}

func (f *File) isManifest() bool { return path.Dir(f.Path) == ManifestsDir }

// holdsNoObject is false for a broken file that may be meant as a manifest.
func (f *File) holdsNoObject() bool {
	if f.Root == nil {
		return f.Data != nil && !bytes.Contains(yamldoc.UTF8(f.Data), []byte("kind"))
	}
	kind := yamldoc.Get(f.Root, "kind")
	return kind == nil || kind.Tag != "!!str" || kind.Value == ""
}

// parse forgives a syntax error after the first document, since OLM does not read that far.
func (f *File) parse(budget *yamldoc.Budget) error {
	for root, err := range budget.SharedDocuments(f.Data) {
		isFirst := f.Root == nil
		switch {
		case err == nil && isFirst:
			f.Root = root
		case err == nil:
			f.Further = append(f.Further, f.Line(root.Line))
		case isFirst || yamldoc.IsLimit(err):
			return err
		default:
			f.Further = append(f.Further, finding.PlaceOf(f.Failure(err)))
		}
	}
	return nil
}
