package limits

import (
	"context"
	"time"
)

// lookEvery is how soon a slot that another process has freed is noticed.
const lookEvery = 40 * time.Millisecond

// line is this process's calls that wait for a slot of one skill. Only the first asks the store.
type line struct {
	length int
	first  chan struct{}
	freed  chan struct{}
}

// Queue calls try, in the order of arrival, until it succeeds or fails or ctx
// ends. Calls with another kind wait in another line. If longest is above 0 and that many calls already wait, it returns false at once.
func (l *Limits) Queue(ctx context.Context, s Skill, kind string, longest int, try func() (bool, error)) (bool, error) {
	waiting := l.join(s, kind, longest)
	if waiting == nil {
		return false, nil
	}
	defer l.quit(s, kind)
	select {
	case waiting.first <- struct{}{}:
		defer func() { <-waiting.first }()
	case <-ctx.Done():
		return false, nil
	}
	for {
		if ok, err := try(); ok || err != nil {
			return ok, err
		}
		select {
		case <-waiting.freed:
		case <-time.After(lookEvery):
		case <-ctx.Done():
			return false, nil
		}
	}
}

func (l *Limits) join(s Skill, kind string, longest int) *line {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lines[s] == nil {
		l.lines[s] = map[string]*line{}
	}
	waiting := l.lines[s][kind]
	if waiting == nil {
		waiting = &line{first: make(chan struct{}, 1), freed: make(chan struct{}, 1)}
		l.lines[s][kind] = waiting
	}
	if longest > 0 && waiting.length >= longest {
		return nil
	}
	waiting.length++
	return waiting
}

func (l *Limits) quit(s Skill, kind string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lines[s][kind].length--; l.lines[s][kind].length == 0 {
		delete(l.lines[s], kind)
	}
	if len(l.lines[s]) == 0 {
		delete(l.lines, s)
	}
}
