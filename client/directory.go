package client

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// rewatchPause is the wait before a watch that gave up is begun again.
const rewatchPause = time.Second

// Directory is a copy of a namespace's skills that Watch keeps fresh. Reading
// it sends no request, and works while the server is down. It is safe for
// concurrent use. The skills it returns are shared, and must not be changed.
// Their scores and health are as of the skill's last change.
type Directory struct {
	mu     sync.RWMutex
	skills map[string]Skill
	err    error
}

// Discover returns a Directory once it holds every skill, and keeps it fresh until ctx ends.
func (c *Client) Discover(ctx context.Context) (*Directory, error) {
	d := &Directory{}
	first := make(chan error, 1)
	go func() {
		filled := false
		for ctx.Err() == nil {
			err := d.follow(ctx, c, func() {
				if !filled {
					filled = true
					first <- nil
				}
			})
			if !filled {
				first <- err
				return
			}
			d.fail(err)
			select {
			case <-ctx.Done():
			case <-time.After(rewatchPause):
			}
		}
		d.fail(ctx.Err())
	}()
	select {
	case err := <-first:
		if err != nil {
			return nil, err
		}
		return d, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// follow applies one watch's changes, and returns why it ended. A whole new
// listing is gathered aside, so that readers never see part of one.
func (d *Directory) follow(ctx context.Context, c *Client, synced func()) error {
	listing := map[string]Skill{}
	for change, err := range c.Watch(ctx) {
		if err != nil {
			return err
		}
		switch {
		case change.Type == "reset":
			listing = map[string]Skill{}
		case listing == nil:
			d.mu.Lock()
			change.applyTo(d.skills)
			d.mu.Unlock()
		case change.Type == "synced":
			d.mu.Lock()
			d.skills, d.err, listing = listing, nil, nil
			d.mu.Unlock()
			synced()
		default:
			change.applyTo(listing)
		}
	}
	return ErrUnreachable
}

func (c Change) applyTo(skills map[string]Skill) {
	if c.Type == "removed" {
		delete(skills, c.ID)
	} else if c.Skill != nil {
		skills[c.Skill.ID] = *c.Skill
	}
}

func (d *Directory) fail(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.err = err
}

// Skill returns the skill with an id.
func (d *Directory) Skill(id string) (skill Skill, ok bool) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	skill, ok = d.skills[id]
	return skill, ok
}

// Skills lists the skills by id.
func (d *Directory) Skills() []Skill {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.SortedFunc(maps.Values(d.skills), func(a, b Skill) int { return strings.Compare(a.ID, b.ID) })
}

// Err says why the copy is stale: its context has ended, or its watch was
// refused or could not be resumed. It is nil again once a new watch has caught up.
func (d *Directory) Err() error {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.err
}
