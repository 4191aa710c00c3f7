package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
)

// FormatVersion is the first byte of every item's data.
const FormatVersion = 1

// The second byte says what follows.
const (
	whole   = 'j' // the record, as JSON
	chunked = 'n' // the number of chunks that hold the JSON
	chunk   = 'c' // a piece of it
)

// chunkBytes leaves room for a key, and for a dozen items in one commit.
const chunkBytes = 300 << 10

// put returns the write that stores a record.
func put(key Key, record any) Write { return putData(key, whole, chat.JSON(record)) }

func putData(key Key, layout byte, body []byte) Write {
	data := append(append(make([]byte, 0, 2+len(body)), FormatVersion, layout), body...)
	return Write{Op: Put, Item: Item{Key: key, Revision: newRevision(), Data: data}}
}

func remove(key Key) Write { return Write{Op: Delete, Item: Item{Key: key}} }

func check(key Key, revision string) Write {
	return Write{Op: Check, Item: Item{Key: key}, If: revision}
}

func (w Write) when(condition string) Write { w.If = condition; return w }

func (w Write) until(expiry time.Time) Write { w.Expires = expiry; return w }

// commit applies the writes together, whatever their size. An oversized record's chunks go first, under
// keys that nothing reads until the commit lands, and under the first write's condition so that none can
// arrive after its thread is purged.
func (s *Store) commit(ctx context.Context, writes ...Write) error {
	for i, write := range writes {
		if len(write.Data) <= chunkBytes {
			continue
		}
		pieces := slices.Collect(slices.Chunk(write.Data[2:], chunkBytes))
		for index, piece := range pieces {
			err := s.table.Commit(ctx, check(writes[0].Key, writes[0].If),
				putData(chunkKey(write.Item, index), chunk, piece).until(write.Expires))
			if err != nil {
				return err
			}
		}
		writes[i].Data = strconv.AppendInt([]byte{FormatVersion, chunked}, int64(len(pieces)), 10)
	}
	return s.table.Commit(ctx, writes...)
}

// get reads a record and returns its revision, or ErrNoItem.
func (s *Store) get(ctx context.Context, key Key, record any) (string, error) {
	item, err := s.table.Get(ctx, key)
	if err != nil {
		return "", err
	}
	return item.Revision, s.decode(ctx, item, record)
}

func (s *Store) decode(ctx context.Context, item Item, record any) error {
	body, err := s.body(ctx, item)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, record); err != nil {
		return fmt.Errorf("item %v is damaged: %w", item.Key, err)
	}
	return nil
}

// body returns an item's JSON, joining its chunks if it has them.
func (s *Store) body(ctx context.Context, item Item) ([]byte, error) {
	switch {
	case len(item.Data) < 2:
		return nil, fmt.Errorf("item %v is damaged: it has no header", item.Key)
	case item.Data[0] != FormatVersion:
		return nil, chat.Errorf(chat.Unavailable,
			"The stored data is in format %d, and this Loupe reads format %d. Upgrade Loupe; the data is untouched.",
			item.Data[0], FormatVersion)
	case item.Data[1] == whole:
		return item.Data[2:], nil
	}
	count, _ := strconv.Atoi(string(item.Data[2:]))
	pieces, err := s.table.Range(ctx, Span{Partition: item.Partition, From: chunkKey(item, 0).Sort, To: chunkKey(item, count).Sort})
	if err != nil {
		return nil, err
	}
	if len(pieces) != count {
		return nil, fmt.Errorf("item %v is damaged: it has %d of its %d chunks", item.Key, len(pieces), count)
	}
	var body []byte
	for _, piece := range pieces {
		body = append(body, piece.Data[2:]...)
	}
	return body, nil
}

// list reads the records of a span.
func list[T any](ctx context.Context, s *Store, span Span) ([]T, error) {
	items, err := s.table.Range(ctx, span)
	if err != nil {
		return nil, err
	}
	records := make([]T, len(items))
	for i, item := range items {
		if err := s.decode(ctx, item, &records[i]); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// together makes calls that do not depend on each other, and returns the first one's error before the
// next one's. They overlap unless the table is in this process, where a goroutine costs more than a read.
func (s *Store) together(calls ...func() error) error {
	errs := make([]error, len(calls))
	var running sync.WaitGroup
	for i, call := range calls {
		if s.options.SoleProcess || i == len(calls)-1 {
			errs[i] = call()
		} else {
			running.Go(func() { errs[i] = call() })
		}
	}
	running.Wait()
	return cmp.Or(errs...)
}

// retry repeats a read-then-commit for as long as someone else commits first.
func retry(ctx context.Context, attempt func() error) error {
	const attempts = 40
	for n := range attempts {
		if err := attempt(); !errors.Is(err, ErrCondition) {
			return err
		}
		select {
		case <-time.After(Jitter(time.Millisecond << min(n, 6))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return chat.Errorf(chat.Conflict, "Too many changes are arriving at once. Try again.")
}
