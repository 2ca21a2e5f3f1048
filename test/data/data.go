// Package data finds the public charts, examples, bundles and catalogs that the tests on real parts read.
// They are other people's work, so the repository does not hold them: "make testdata" downloads them.
package data

import (
	"os"
	"path/filepath"
)

// Variable names a folder that already holds the data. A relative path starts at the checkout.
const Variable = "AGONES_OLM_SHARED"

// ChartIndex is the file by which a folder of the data is recognized.
const ChartIndex = "agones-charts/index.yaml"

// OtherCharts is a Helm repository of six other projects' charts.
const OtherCharts = "other-charts"

// Location is where the data is, or will be once it is downloaded.
type Location struct {
	Dir string
	// Supplied is true of a folder that the user provides. Nothing is ever written there.
	Supplied bool
}

// Locate tries the variable, then a folder named shared beside the checkout, and then the user's cache.
func Locate() (Location, error) {
	if dir := os.Getenv(Variable); dir != "" {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(Checkout(), dir)
		}
		return Location{Dir: dir, Supplied: true}, nil
	}

	beside := filepath.Join(Checkout(), "..", "shared")
	if _, err := os.Stat(filepath.Join(beside, ChartIndex)); err == nil {
		return Location{Dir: beside, Supplied: true}, nil
	}

	cache, err := os.UserCacheDir()
	if err != nil {
		return Location{}, err
	}
	return Location{Dir: filepath.Join(cache, "agones-olm", "testdata")}, nil
}

// Path is a path in the data's folder.
func Path(elements ...string) string {
	location, err := Locate()
	if err != nil {
		panic("the test data has no folder; set " + Variable + ": " + err.Error())
	}
	return filepath.Join(location.Dir, filepath.Join(elements...))
}

// Script is the path of one of the scripts in test/tools.
func Script(name string) string { return filepath.Join(Checkout(), "test", "tools", name) }

// Checkout is the root of the repository: the nearest folder with a go.mod, from the working directory up.
func Checkout() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("the tests must run inside the checkout")
}
