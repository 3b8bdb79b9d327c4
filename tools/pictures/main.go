// Pictures runs ecsmap in a pseudo-terminal, plays a script of keys, and saves the screen.
//
//	go run ./tools/pictures [flags] STEP... [-- ECSMAP-ARGUMENTS]
//
// A step is a key (j, enter, ctrl+p), type:TEXT, wait:TEXT, sleep:DURATION, size:WxH,
// save:FILE.svg, or print, which writes the screen as text. The default argument is --demo.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ecsmap/ecsmap/internal/termtest"
)

const quiet = 250 * time.Millisecond

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "pictures:", err)
		os.Exit(1)
	}
}

func run() error {
	options := termtest.Options{Args: []string{"--demo"}}
	binary := flag.String("binary", "", "the ecsmap to run; built from this checkout by default")
	size := flag.String("size", "80x24", "the terminal's size")
	flag.BoolVar(&options.Light, "light", false, "use a light terminal")
	flag.BoolVar(&options.NoColour, "no-colour", false, "set NO_COLOR")
	flag.Func("env", "set a `NAME=VALUE` for ecsmap; repeatable", func(variable string) error {
		options.Env = append(options.Env, variable)
		return nil
	})
	flag.Parse()
	steps := flag.Args()
	if i := slices.Index(steps, "--"); i >= 0 {
		steps, options.Args = steps[:i], steps[i+1:]
	}

	var err error
	if options.Width, options.Height, err = parseSize(*size); err != nil {
		return err
	}
	if options.Home, err = os.MkdirTemp("", "ecsmap-pictures"); err != nil {
		return err
	}
	defer os.RemoveAll(options.Home)
	if *binary == "" {
		*binary, err = termtest.Build(options.Home)
	} else {
		*binary, err = filepath.Abs(*binary)
	}
	if err != nil {
		return err
	}
	return play(*binary, options, steps)
}

func play(binary string, options termtest.Options, steps []string) error {
	terminal, err := termtest.Launch(binary, options)
	if err != nil {
		return err
	}
	defer terminal.Close()
	if err := terminal.Await(func(screen string) bool { return strings.TrimSpace(screen) != "" }); err != nil {
		return err
	}
	for _, step := range steps {
		if err := perform(terminal, step); err != nil {
			return fmt.Errorf("step %q: %w", step, err)
		}
	}
	return nil
}

func perform(terminal *termtest.Terminal, step string) error {
	switch verb, argument, _ := strings.Cut(step, ":"); verb {
	case "type":
		return terminal.SendText(argument)
	case "wait":
		return terminal.AwaitText(argument)
	case "sleep":
		pause, err := time.ParseDuration(argument)
		time.Sleep(pause)
		return err
	case "size":
		width, height, err := parseSize(argument)
		if err != nil {
			return err
		}
		return terminal.Resize(width, height)
	case "save":
		terminal.AwaitQuiet(quiet)
		return os.WriteFile(argument, []byte(terminal.SVG()), 0o644)
	case "print":
		terminal.AwaitQuiet(quiet)
		_, err := fmt.Println(terminal.Screen())
		return err
	}
	return terminal.SendKeys(step)
}

func parseSize(size string) (width, height int, err error) {
	if _, err := fmt.Sscanf(size, "%dx%d", &width, &height); err != nil || width < 1 || height < 1 {
		return 0, 0, fmt.Errorf("%q is not a size such as 80x24", size)
	}
	return width, height, nil
}
