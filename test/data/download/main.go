// Command download is "make testdata". It puts what pins.yaml lists into the user's cache, unless it is there already
// or the user supplies the data.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"

	"sigs.k8s.io/yaml"

	"github.com/agones-operator/agones-olm/test/data"
)

//go:embed pins.yaml
var pinned []byte

// stampFile is a copy of the pins that a folder was downloaded by.
const stampFile = "pins.yaml"

type pins struct {
	Charts       chartRepository `json:"charts"`
	OddCharts    taggedCharts    `json:"oddCharts"`
	OtherCharts  otherCharts     `json:"otherCharts"`
	Repositories []gitRepository `json:"repositories"`
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("testdata: ")

	location, err := data.Locate()
	if err != nil {
		log.Fatal(err)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err = provide(ctx, location, pinned)
	stop()
	if err != nil {
		log.Fatal(err)
	}
	log.Print("in ", location.Dir)
}

func provide(ctx context.Context, location data.Location, pinsText []byte) error {
	if location.Supplied {
		if _, err := os.Stat(filepath.Join(location.Dir, data.ChartIndex)); err != nil {
			return fmt.Errorf("%s does not name a folder of test data; correct or unset it: %w", data.Variable, err)
		}
		return nil
	}

	stamp, err := os.ReadFile(filepath.Join(location.Dir, stampFile))
	if err == nil && bytes.Equal(stamp, pinsText) {
		return nil
	}
	return replace(ctx, location.Dir, pinsText)
}

// replace downloads beside dir first, so that a failure leaves dir as it was.
func replace(ctx context.Context, dir string, pinsText []byte) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), "download-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	fresh := filepath.Join(scratch, "data")
	if err := download(ctx, pinsText, fresh, scratch); err != nil {
		return err
	}

	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(fresh, dir)
}

func download(ctx context.Context, pinsText []byte, dir, scratch string) error {
	var wanted pins
	if err := yaml.UnmarshalStrict(pinsText, &wanted); err != nil {
		return fmt.Errorf("reading the pins: %w", err)
	}

	log.Printf("downloading %d charts from %s", len(wanted.Charts.Versions), wanted.Charts.URL)
	if err := wanted.Charts.download(ctx, filepath.Join(dir, filepath.Dir(data.ChartIndex))); err != nil {
		return fmt.Errorf("downloading the charts: %w", err)
	}

	log.Printf("packaging %d charts from %s", len(wanted.OddCharts.Commits), wanted.OddCharts.URL)
	if err := wanted.OddCharts.download(ctx, filepath.Join(dir, "agones-charts-odd"), scratch); err != nil {
		return fmt.Errorf("downloading the odd charts from %s: %w", wanted.OddCharts.URL, err)
	}

	log.Print("downloading other projects' charts")
	if err := wanted.OtherCharts.download(ctx, filepath.Join(dir, data.OtherCharts), scratch); err != nil {
		return fmt.Errorf("downloading the other charts: %w", err)
	}

	for _, repository := range wanted.Repositories {
		log.Printf("downloading from %s", repository.URL)
		if err := repository.download(ctx, dir, scratch); err != nil {
			return fmt.Errorf("downloading from %s at %s: %w", repository.URL, repository.Commit, err)
		}
	}
	return os.WriteFile(filepath.Join(dir, stampFile), pinsText, 0o644)
}
