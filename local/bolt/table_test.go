package bolt_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/superset-loupe/loupe/local/bolt"
	"github.com/superset-loupe/loupe/shared/store"
	"github.com/superset-loupe/loupe/shared/store/tabletest"
)

func open(t *testing.T, path string) *bolt.Table {
	t.Helper()
	table, err := bolt.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = table.Close() })
	return table
}

func TestContract(t *testing.T) { tabletest.Run(t, open(t, filepath.Join(t.TempDir(), "db"))) }

func TestAFileInUseIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	open(t, path)
	if _, err := bolt.Open(path); !errors.Is(err, bolt.ErrInUse) {
		t.Errorf("got %v", err)
	}
}

func TestAForeignFileIsRefusedAndLeftAlone(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "db"), strings.Repeat("not a store ", 2000)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := bolt.Open(path)
	if after, _ := os.ReadFile(path); err == nil || string(after) != content {
		t.Errorf("got %v, and the file changed: %t", err, string(after) != content)
	}
}

func TestExpireRemovesOnlyWhatIsDue(t *testing.T) {
	table := open(t, filepath.Join(t.TempDir(), "db"))
	for sort, expires := range map[string]time.Time{"due": time.Now().Add(-time.Minute), "later": time.Now().Add(time.Hour), "never": {}} {
		item := store.Item{Key: store.Key{Partition: "p", Sort: sort}, Revision: "r", Expires: expires}
		if err := table.Commit(t.Context(), store.Write{Item: item}); err != nil {
			t.Fatal(err)
		}
	}
	if err := table.Expire(t.Context()); err != nil {
		t.Fatal(err)
	}
	left := ""
	if err := table.Each(func(item store.Item) error { left += item.Sort + " "; return nil }); err != nil || left != "later never " {
		t.Errorf("left %q, %v", left, err)
	}
}

// The file was written by the first release, and is never changed.
func TestTheFirstReleasesFileOpens(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	item, err := open(t, filepath.Join(folder, bolt.FileName)).Get(t.Context(), store.Key{Partition: "partition", Sort: "sort"})
	if err != nil || item.Revision != "revision" || item.Expires.Unix() != 4_000_000_000 || string(item.Data) != "data" {
		t.Errorf("got %+v, %v", item, err)
	}
}
