package testenv

import "syscall"

// owner is always the current user: on Windows PostgreSQL gives up its privileges by itself.
type owner struct{}

func ownerOf(string) (owner, error) { return owner{}, nil }

func (owner) attributes() *syscall.SysProcAttr { return nil }

// watch has no shell to rely on, so on Windows a test binary that is killed leaves its server running.
func (*cluster) watch() (unwatch func() error, err error) {
	return func() error { return nil }, nil
}
