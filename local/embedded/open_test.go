package embedded_test

import (
	"bytes"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/local/embedded"
	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/host/pgtest"
)

func openError(t *testing.T, database string) string {
	t.Helper()
	h, err := embedded.Open(t.Context(), embedded.Options{Database: database})
	if err == nil {
		check(t, h.Close())
		return "it opened"
	}
	if strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "hunter") {
		t.Errorf("the message is not one line without the password: %v", err)
	}
	return err.Error()
}

func sqliteBytes(t *testing.T, script string) []byte {
	t.Helper()
	f := fixture{t: t, source: newFile(t)}
	f.db = connect(t, f.source)
	f.write(script)
	check(t, f.db.Close())
	content, err := os.ReadFile(f.source)
	check(t, err)
	return content
}

func TestABadFileGetsOneClearMessage(t *testing.T) {
	dir, good := t.TempDir(), sqliteBytes(t, oneRow+"CREATE TABLE u (n)")
	for want, content := range map[string][]byte{
		"is an empty file":         {},
		"is not a SQLite database": []byte("id,name\n1,a spreadsheet that was saved as text\n"),
		"is corrupt":               good[:len(good)/3],
		"has no tables":            sqliteBytes(t, "PRAGMA user_version = 1"),
	} {
		path := filepath.Join(dir, "bad.sqlite")
		check(t, os.WriteFile(path, content, 0o600))
		expect(t, openError(t, path), path+" "+want)
	}
	expect(t, openError(t, dir), "is a directory")
	expect(t, openError(t, ""), "No database is named")
	missing := filepath.Join(dir, "missing.sqlite")
	expect(t, openError(t, missing), missing+" does not exist")
	if _, err := os.Stat(missing); err == nil {
		t.Error("the missing file was created")
	}
}

func TestDamageInsideAFileIsNamedWhenItIsRead(t *testing.T) {
	content, path := sqliteBytes(t, "PRAGMA page_size = 4096;"+oneRow), newFile(t)
	check(t, os.WriteFile(path, append(content[:4096], bytes.Repeat([]byte{0xff}, 4096)...), 0o600))
	f := fixture{t: t, Session: serve(t, path, embedded.Catalog{}).As(token)}
	expect(t, f.run("SELECT n FROM t"), "unavailable: The database "+path+" is corrupt")
}

func TestABadURLGetsOneClearMessageWithoutItsPassword(t *testing.T) {
	// A server that hangs up on everyone.
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	at := listener.Addr().String()
	for database, want := range map[string]string{
		"postgres://u:hunter2@" + at + "/d":                  "PostgreSQL at " + at + " cannot be reached",
		"postgresql+psycopg2://" + at + "?password=hunter2":  "PostgreSQL at " + at + " cannot be reached",
		"postgres://u:hunter2%zz@" + at + "/d":               "URL cannot be read",
		"postgres://u:x@" + at + "/hunter2@" + at + "/d":     "URL cannot be read",
		"postgres://u:hunter2@" + at + "/d?sslmode=whatever": "URL cannot be read",
		"mysql://u:hunter2@" + at + "/d":                     "cannot open a mysql URL",
		"jdbc:postgresql://u:hunter2@" + at + "/d":           "connection string",
		"host=127.0.0.1 password=hunter2":                    "connection string",
	} {
		expect(t, openError(t, database), want)
	}
	check(t, listener.Close())
	expect(t, openError(t, "postgres://u:hunter2@"+at+"/d"), "connection refused")
}

func TestARefusingPostgresGivesItsReason(t *testing.T) {
	address, err := url.Parse(pgtest.URL(t))
	check(t, err)
	address.Path = "/absent"
	expect(t, openError(t, address.String()), `refused the connection: database "absent" does not exist`)
	address.User = url.UserPassword(address.User.Username(), "hunter2")
	expect(t, openError(t, address.String()), "refused the connection: password authentication failed")
}

func TestOddPathsOpen(t *testing.T) {
	t.Chdir(t.TempDir())
	content := sqliteBytes(t, oneRow)
	for _, name := range []string{"a b.db", "what?mode=rw.db", "#1.db", "100%25.db", "données", ":memory:", "file:x"} {
		check(t, os.WriteFile(name, content, 0o400))
		expect(t, fixture{t: t, Session: serve(t, name, embedded.Catalog{}).As(token)}.run("SELECT n FROM t"), "[[1]]")
	}
}

func TestAWALDatabaseIsReadWhileItIsWritten(t *testing.T) {
	f := load(t, newFile(t), "PRAGMA journal_mode = WAL;"+oneRow)
	expect(t, f.run("SELECT COUNT(*) FROM t"), "[[1]]")
	f.write("INSERT INTO t VALUES (2); CREATE TABLE u (n)")
	expect(t, f.run("SELECT COUNT(*) FROM t"), "[[2]]")
	expect(t, f.query("u", host.Query{Metrics: count}), "[[0]]")
}

func TestAWALDatabaseOpensInAReadOnlyFolder(t *testing.T) {
	path := newFile(t)
	check(t, os.WriteFile(path, sqliteBytes(t, "PRAGMA journal_mode = WAL;"+oneRow), 0o400))
	check(t, os.Chmod(filepath.Dir(path), 0o500))
	t.Cleanup(func() { check(t, os.Chmod(filepath.Dir(path), 0o700)) })
	expect(t, fixture{t: t, Session: serve(t, path, embedded.Catalog{}).As(token)}.run("SELECT n FROM t"), "[[1]]")
}

func TestAReplacedFileIsOpenedAnew(t *testing.T) {
	f := load(t, newFile(t), oneRow)
	expect(t, f.run("SELECT n FROM t"), "[[1]]")
	check(t, os.WriteFile(f.source+".new", sqliteBytes(t, strings.Replace(oneRow, "(1)", "(2)", 1)), 0o600))
	check(t, os.Rename(f.source+".new", f.source))
	expect(t, f.run("SELECT n FROM t"), "[[2]]")
}
