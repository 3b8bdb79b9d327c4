//go:build !windows

package awsclient

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand, when detached, starts a session of its own: helpers open /dev/tty to prompt, and
// would otherwise write over the screen and take its keys.
func shellCommand(ctx context.Context, command string, detached bool) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	if detached {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	}
	return cmd
}
