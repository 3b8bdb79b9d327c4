// Manual writes the man page and the shell completions that go into a release.
//
//	go run ./tools/manual DIR
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/cpuguy83/go-md2man/v2/md2man"

	"github.com/ecsmap/ecsmap/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./tools/manual DIR")
	}
	if err := errors.Join(writeCompletions(filepath.Join(os.Args[1], "completions")), writeManPage(os.Args[1])); err != nil {
		log.Fatal(err)
	}
}

func writeCompletions(dir string) error {
	root := cli.Commands()
	return errors.Join(
		os.MkdirAll(dir, 0o755),
		root.GenBashCompletionFileV2(filepath.Join(dir, "ecsmap.bash"), true),
		root.GenZshCompletionFile(filepath.Join(dir, "_ecsmap")),
		root.GenFishCompletionFile(filepath.Join(dir, "ecsmap.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(dir, "ecsmap.ps1")),
	)
}

func writeManPage(dir string) error {
	page := "% ECSMAP 1\n\n# NAME\n\necsmap - " + cli.Commands().Short + "\n\n" + cli.Reference(2)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(md2man.Render([]byte(page)))
	if err = errors.Join(err, packer.Close()); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "ecsmap.1.gz"), packed.Bytes(), 0o644)
}
