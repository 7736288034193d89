package app

import (
	"context"

	"github.com/reachflow/reachflow/internal/peer"
	"github.com/reachflow/reachflow/internal/secrets"
)

func (a *App) openSecrets(ctx context.Context) (err error) {
	if a.secrets, err = secrets.New(a.store, a.config.MasterKey); err != nil {
		return err
	}
	a.peers = peer.New(a.secrets)
	unreadable, err := a.secrets.Rotate(ctx)
	if unreadable > 0 {
		a.config.Log.Warn("some secrets were encrypted with a master key that this process lacks; calls that need them are denied", "secrets", unreadable)
	}
	return err
}
