package embedded

import (
	"context"
)

const mostFacts = 20_000

// memory holds what has been worked out about a SQLite file, for all its connections, until anyone changes the file.
type memory struct {
	turn    chan struct{} // guards the rest, and can be waited for with a context
	watcher *connection   // a data_version can only be compared with the same connection's
	version any
	facts   map[any]*fact
}

type fact struct {
	turn  chan struct{}
	value any
}

func wait(ctx context.Context, turn chan struct{}) (done func(), _ error) {
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// remember returns what find returned for this key, if the file is unchanged. Callers with one key wait for
// the first, since some facts take a scan of a table. The value is shared, and must not be changed.
func remember[T any](ctx context.Context, f *sqliteFile, key any, find func() (T, error)) (value T, _ error) {
	entry, err := f.recall(ctx, key)
	if err != nil {
		return value, f.explain(err)
	}
	done, err := wait(ctx, entry.turn)
	if err != nil {
		return value, err
	}
	defer done()
	value, known := entry.value.(T)
	if !known {
		if value, err = find(); err == nil {
			entry.value = value
		}
	}
	return value, err
}

func (f *sqliteFile) recall(ctx context.Context, key any) (*fact, error) {
	file, err := f.stat()
	if err != nil {
		return nil, err
	}
	m := &f.memory
	done, err := wait(ctx, m.turn)
	if err != nil {
		return nil, err
	}
	defer done()
	if m.watcher == nil || !m.watcher.reads(file) {
		m.forget()
		if m.watcher, err = f.take(ctx); err != nil {
			return nil, err
		}
	}
	version, err := m.watcher.all(ctx, "PRAGMA data_version")
	if err != nil {
		return nil, err
	}
	if m.version != version[0][0] || len(m.facts) > mostFacts {
		m.version, m.facts = version[0][0], map[any]*fact{}
	}
	if m.facts[key] == nil {
		m.facts[key] = &fact{turn: make(chan struct{}, 1)}
	}
	return m.facts[key], nil
}

func (m *memory) forget() {
	if m.watcher != nil {
		m.watcher.Close()
	}
	m.watcher, m.version = nil, nil
}
