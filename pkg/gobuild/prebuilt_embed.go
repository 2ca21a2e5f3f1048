//go:build prebuilt

package gobuild

import "embed"

//go:embed prebuilt
var embedded embed.FS

func init() { prebuilt = embedded }
