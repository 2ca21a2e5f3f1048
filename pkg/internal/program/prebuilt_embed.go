//go:build prebuilt

package program

import "embed"

//go:embed prebuilt
var embedded embed.FS

func init() { prebuilt = embedded }
