// Ecsmap is a terminal explorer for AWS ECS and its load balancers.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/ecsmap/ecsmap/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := cli.Main(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	stop()
	os.Exit(status)
}
