package cli

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agones-operator/agones-olm/pkg/gobuild"
	"github.com/agones-operator/agones-olm/pkg/operator"
)

// releaseVersion is set by the linker in a release build.
var releaseVersion string

const development = "development"

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the versions of the tool and of the operator's runtime", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintf(a.stdout, "agones-olm %s (%s %s/%s), runtime %.12s, generation %d\n",
				toolVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH, gobuild.Operator.Recipe(), operator.Generation)
			return err
		},
	}
}

func toolVersion() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	// Only a module from the proxy has a checksum. A checkout's version would change with every commit.
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" {
		return info.Main.Version
	}
	return development
}

// toolBuild tells development builds apart by a checksum of the program, which need only be quick.
func toolBuild() string {
	if v := toolVersion(); v != development && !strings.HasSuffix(v, "dirty") {
		return v
	}
	unknown := fmt.Sprint(time.Now().UnixNano())
	name, err := os.Executable()
	if err != nil {
		return unknown
	}
	program, err := os.Open(name)
	if err != nil {
		return unknown
	}
	defer func() { _ = program.Close() }() // it was only read
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, program)
	if err != nil {
		return unknown
	}
	return fmt.Sprint(size, " ", sum.Sum32())
}
