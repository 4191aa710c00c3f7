package sqlite

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

const (
	stepsBetweenChecks = 1000
	lockPause          = 10 * time.Millisecond
	lockAttempts       = 500
)

// running holds the context of each connection's statement, by the connection's handle.
var running sync.Map

var (
	// describing pragmas report on the object that their argument names.
	describing = []string{"table_info", "table_xinfo", "table_list", "foreign_key_list", "index_list", "index_info", "index_xinfo"}
	// reporting pragmas report when they have no argument. Full-text and R-tree tables need them.
	reporting = []string{"data_version", "page_size"}
)

func (c *Conn) installCallbacks() {
	lib.Xsqlite3_set_authorizer(c.tls, c.db, pointerTo(authorize), 0)
	lib.Xsqlite3_progress_handler(c.tls, c.db, stepsBetweenChecks, pointerTo(cancelled), c.db)
	lib.Xsqlite3_busy_handler(c.tls, c.db, pointerTo(awaitLock), c.db)
}

// pointerTo gives a top-level function as the translated C code takes it.
func pointerTo[F any](function F) uintptr {
	return *(*uintptr)(unsafe.Pointer(&function)) //nolint:gosec // such a function value never moves
}

// authorize refuses what SQLite counts as read-only though it changes the connection or reaches other files.
// It must be done here, because a pragma takes effect while it is compiled.
func authorize(_ *libc.TLS, _ uintptr, action int32, first, second, _, _ uintptr) int32 {
	switch action {
	case lib.SQLITE_ATTACH, lib.SQLITE_DETACH, lib.SQLITE_TRANSACTION, lib.SQLITE_SAVEPOINT:
		return lib.SQLITE_DENY
	case lib.SQLITE_PRAGMA:
		name := strings.ToLower(libc.GoString(first))
		if !slices.Contains(describing, name) && (second != 0 || !slices.Contains(reporting, name)) {
			return lib.SQLITE_DENY
		}
	}
	return lib.SQLITE_OK
}

func cancelled(_ *libc.TLS, db uintptr) int32 {
	stored, _ := running.Load(db)
	ctx, ok := stored.(context.Context)
	return libc.Bool32(ok && ctx.Err() != nil)
}

// awaitLock says whether to try again for a lock that a writer holds.
func awaitLock(tls *libc.TLS, db uintptr, attempts int32) int32 {
	time.Sleep(lockPause)
	return libc.Bool32(attempts < lockAttempts && cancelled(tls, db) == 0)
}
