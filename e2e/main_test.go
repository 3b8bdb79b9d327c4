// Package e2e drives the real binary in a pseudo-terminal.
package e2e

import (
	"testing"

	"github.com/ecsmap/ecsmap/internal/termtest"
)

func TestMain(m *testing.M) { termtest.Main(m) }
