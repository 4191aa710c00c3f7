// Package store is all of Loupe's storage logic, written once over the Table interface.
//
// A thread's key holds its owner, so a UUID alone reaches nothing. Every write for a run is conditional on
// the revision of the run's item, which is what fences out a worker that has lost its lease.
package store

import (
	"context"
	"crypto/rand"
	"time"
)

// Sealer encrypts the asker's token while a run needs it. A sealed token opens for its own run only.
type Sealer interface {
	Seal(ctx context.Context, runID, token string) ([]byte, error)
	Unseal(ctx context.Context, runID string, sealed []byte) (string, error)
}

// Options configure a Store.
type Options struct {
	Sealer        Sealer        // needed to accept, resume and work on runs
	Retention     time.Duration // 0 keeps transcripts
	RunsPerMinute int           // for each user; 0 is no limit
	TokensPerDay  int           // for each user; 0 is no limit
	MergeFor      time.Duration // the least time between two writes of streaming text
	// SoleProcess says that nothing else uses the table: another holder's lease is a dead one, and no
	// stream consumer will purge a deleted thread.
	SoleProcess bool
}

// Store keeps threads, messages, feedback, runs and frames.
type Store struct {
	table    Table
	options  Options
	process  string // tells this process's leases from others'
	watchers watchers
}

// New returns a store on a table.
func New(table Table, options Options) *Store {
	return &Store{table: table, options: options, process: newRevision()}
}

// now is to the millisecond, the precision of what is stored.
func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// Jitter returns a wait of up to limit. It draws on the clock's nanoseconds, so a simulation can replay it.
func Jitter(limit time.Duration) time.Duration {
	const scatter = 0x9E3779B97F4A7C15
	return time.Duration(uint64(time.Now().UnixNano()) * scatter >> 8 % uint64(limit))
}

func newRevision() string { return rand.Text()[:16] }
