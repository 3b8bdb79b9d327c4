package cli

import (
	"runtime/debug"
	"strings"
)

// release is set by the linker in release builds.
var release string

// version falls back on what the Go toolchain stamps into `go install` and `go build`.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return "devel"
}
