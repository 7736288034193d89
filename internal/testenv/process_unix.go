//go:build unix

package testenv

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// nobody is the conventional unprivileged user and group.
const nobody = 65534

// owner is whom PostgreSQL runs as, since it refuses to run as root.
type owner struct{ credential *syscall.Credential }

// ownerOf hands the folder to the user that will run PostgreSQL.
func ownerOf(dir string) (owner, error) {
	if os.Geteuid() != 0 {
		return owner{}, nil
	}
	return owner{&syscall.Credential{Uid: nobody, Gid: nobody}}, os.Chown(dir, nobody, nobody)
}

// attributes include a process group of its own, so that the watcher outlives a Ctrl-C.
func (o owner) attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: o.credential, Setpgid: true}
}

// watch starts a shell that removes the cluster if this process dies without
// calling unwatch, as it does on a panic, a test timeout or a SIGKILL.
func (c *cluster) watch() (unwatch func() error, err error) {
	cmd := c.command("/bin/sh", "-c", `read -r line || { "$0" stop --mode immediate; rm -rf "$1"; }`, c.pgCtl, c.dir)
	alive, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting a shell in %s: %w", c.dir, err)
	}
	return func() error {
		_, err := fmt.Fprintln(alive)
		return errors.Join(err, cmd.Wait())
	}, nil
}
