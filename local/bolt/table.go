// Package bolt is the embedded, durable store.Table, in one bbolt file.
package bolt

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/superset-loupe/loupe/shared/store"
)

var bucket = []byte("items")

// Table is a store.Table that only one process can open.
type Table struct {
	db *bbolt.DB

	mu      sync.Mutex
	queue   []*commit
	leading bool // a caller is writing, and will hand the queue on
}

// ErrInUse says that another process has the file open.
var ErrInUse = errors.New("another process has it open")

// Open opens or creates the file.
func Open(path string) (table *Table, err error) {
	defer func() { // bbolt panics on some kinds of damage
		if damage := recover(); damage != nil {
			err = fmt.Errorf("the file is damaged: %v", damage)
		}
	}()
	// A large map from the start means that a commit seldom waits for readers in order to grow it.
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: 200 * time.Millisecond,
		NoFreelistSync: true, FreelistType: bbolt.FreelistMapType, InitialMmapSize: 1 << 28, NoStatistics: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, ErrInUse
	} else if err != nil {
		return nil, err
	}
	db.AllocSize = 1 << 20
	exists := false
	_ = db.View(func(tx *bbolt.Tx) error { exists = tx.Bucket(bucket) != nil; return nil })
	if !exists { // otherwise nothing is written, so a full disk still opens
		if err := db.Update(func(tx *bbolt.Tx) error { _, err := tx.CreateBucket(bucket); return err }); err != nil {
			return nil, errors.Join(err, db.Close())
		}
	}
	return &Table{db: db}, nil
}

// Close releases the file.
func (t *Table) Close() error { return t.db.Close() }

func encodeKey(key store.Key) []byte { return []byte(key.Partition + "\x00" + key.Sort) }

// A value is the expiry in Unix seconds (8 bytes), the revision's length (1 byte), the revision and the data.
const headerBytes = 9

func encodeValue(item store.Item) []byte {
	value := make([]byte, headerBytes, headerBytes+len(item.Revision)+len(item.Data))
	if !item.Expires.IsZero() {
		binary.BigEndian.PutUint64(value, uint64(item.Expires.Unix()))
	}
	value[headerBytes-1] = byte(len(item.Revision))
	return append(append(value, item.Revision...), item.Data...)
}

// decode copies what it returns, since bbolt's memory is valid only inside a transaction.
func decode(key, value []byte, withData bool) store.Item {
	partition, sort, _ := bytes.Cut(key, []byte{0})
	end := headerBytes + int(value[headerBytes-1])
	item := store.Item{Key: store.Key{Partition: string(partition), Sort: string(sort)}, Revision: string(value[headerBytes:end])}
	if seconds := binary.BigEndian.Uint64(value); seconds != 0 {
		item.Expires = time.Unix(int64(seconds), 0)
	}
	if withData {
		item.Data = slices.Clone(value[end:])
	}
	return item
}

// Get implements store.Table.
func (t *Table) Get(_ context.Context, key store.Key) (item store.Item, err error) {
	err = t.db.View(func(tx *bbolt.Tx) error {
		encoded := encodeKey(key)
		value := tx.Bucket(bucket).Get(encoded)
		if value == nil {
			return store.ErrNoItem
		}
		item = decode(encoded, value, true)
		return nil
	})
	return item, err
}

// Range implements store.Table.
func (t *Table) Range(_ context.Context, span store.Span) (items []store.Item, err error) {
	from := encodeKey(store.Key{Partition: span.Partition, Sort: span.From})
	to := encodeKey(store.Key{Partition: span.Partition, Sort: span.To})
	err = t.db.View(func(tx *bbolt.Tx) error {
		cursor := tx.Bucket(bucket).Cursor()
		var key, value []byte
		next := cursor.Next
		if !span.Reverse {
			key, value = cursor.Seek(from)
		} else {
			next = cursor.Prev
			if key, value = cursor.Seek(to); key == nil {
				key, value = cursor.Last()
			} else if !bytes.Equal(key, to) {
				key, value = cursor.Prev()
			}
		}
		for ; key != nil && bytes.Compare(key, from) >= 0 && bytes.Compare(key, to) <= 0; key, value = next() {
			if items = append(items, decode(key, value, !span.KeysOnly)); len(items) == span.Limit {
				break
			}
		}
		return nil
	})
	return items, err
}

// Each visits every item, as of one moment.
func (t *Table) Each(visit func(store.Item) error) error {
	return t.db.View(func(tx *bbolt.Tx) error {
		return tx.Bucket(bucket).ForEach(func(key, value []byte) error { return visit(decode(key, value, true)) })
	})
}

// Expire removes the items whose time has come, as DynamoDB does by itself.
func (t *Table) Expire(ctx context.Context) error {
	var due []store.Write
	err := t.db.View(func(tx *bbolt.Tx) error {
		now := uint64(time.Now().Unix())
		return tx.Bucket(bucket).ForEach(func(key, value []byte) error {
			if seconds := binary.BigEndian.Uint64(value); seconds != 0 && seconds < now {
				item := decode(key, value, false)
				due = append(due, store.Write{Op: store.Delete, Item: item, If: item.Revision})
			}
			return nil
		})
	})
	for batch := range slices.Chunk(due, store.MaxWrites) {
		if failure := t.Commit(ctx, batch...); !errors.Is(failure, store.ErrCondition) { // else it waits for next time
			err = errors.Join(err, failure)
		}
	}
	return err
}
