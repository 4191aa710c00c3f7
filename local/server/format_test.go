package server_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/llm/llmtest"
	"github.com/superset-loupe/loupe/shared/store"
	"github.com/superset-loupe/loupe/shared/store/tabletest"
)

// withEveryKindOfRecord stores answers that are complete, chunked, rated, failed and waiting, and a named thread.
func withEveryKindOfRecord(t *testing.T) (*loupe, tabletest.Snapshot) {
	l := start(t, "",
		llmtest.Think("Sum it.").Say("One moment.").Call("query_dataset", sumOfSales).Call("execute_sql", raw("DELETE FROM sales")), llmtest.Say("Ça fait 30.50, not 31."),
		llmtest.Say(strings.Repeat("A long answer. ", 22_000)), llmtest.Fail(llmtest.Invalid), llmtest.Call("acme.change", nil))
	first := l.finish(l.post("", api.Question{Content: "Sales here?", Page: canada}))
	l.finish(l.post(first.thread, api.Question{Content: "At length, please."}))
	_, err := l.Do(t.Context(), "POST", "/feedback", map[string]any{"message_uuid": first.UUID, "liked": false, "comment": "Too low."}, nil)
	l.ok(err)
	_, err = l.Do(t.Context(), "PUT", "/thread/"+first.thread, map[string]any{"title": "Renamed", "status": "archived"}, nil)
	l.ok(err)
	user, err := l.server.Host.Identify(t.Context(), l.Token)
	l.ok(err)
	named, err := l.server.Agent.Store.NamedThread(t.Context(), user.ID, "a name")
	l.ok(err)
	l.finish(l.post(named, api.Question{Content: "This one fails."}))
	l.pending(l.post(named, api.Question{Content: "This one waits.", ClientTools: browserTools(l)}))

	snapshot := tabletest.Snapshot{Owner: user.ID, Aliases: map[string]string{"a name": named}, Served: chat.JSON(tabletest.Serve(t, l.server.Agent.Store, user.ID))}
	l.ok(l.server.Table.Each(func(item store.Item) error { snapshot.Items = append(snapshot.Items, item); return nil }))
	return l, snapshot
}

func TestThisFormatHasItsSnapshot(t *testing.T) {
	path := fmt.Sprintf("../../shared/store/tabletest/formats/%d.json.gz", store.FormatVersion)
	if _, err := os.Stat(path); err == nil {
		return
	}
	l, snapshot := withEveryKindOfRecord(t)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(chat.JSON(snapshot))
	l.ok(writer.Close())
	l.ok(os.WriteFile(path, packed.Bytes(), 0o644))
	t.Errorf("wrote %s: commit it", path)
}

func TestACopyOfTheDataFolderRestoresEverything(t *testing.T) {
	l, snapshot := withEveryKindOfRecord(t)
	l.stop()
	backup := filepath.Join(t.TempDir(), "backup")
	l.ok(os.CopyFS(backup, os.DirFS(l.folder)))
	l.ok(os.RemoveAll(l.folder))
	l.folder = backup
	l.equal(string(chat.JSON(tabletest.Serve(t, l.start().server.Agent.Store, snapshot.Owner))), string(snapshot.Served))
}
