package store_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/superset-loupe/loupe/local/bolt"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/store"
)

const owner = "owner"

// labelled stands in for encryption, so that a test can look for the token.
type labelled struct{}

func (labelled) Seal(_ context.Context, run, token string) ([]byte, error) {
	return []byte(run + token), nil
}

func (labelled) Unseal(_ context.Context, run string, sealed []byte) (string, error) {
	return strings.TrimPrefix(string(sealed), run), nil
}

type fixture struct {
	*testing.T
	*store.Store
	table  *bolt.Table
	thread string
}

// test runs on the real table, under a fake clock.
func test(t *testing.T, options store.Options, body func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		table, err := bolt.Open(filepath.Join(t.TempDir(), "db"))
		if err != nil {
			t.Fatal(err)
		}
		defer table.Close()
		f := (&fixture{T: t, table: table}).reopen(options)
		f.thread = f.newThread()
		body(f)
	})
}

// reopen is another process on the same table.
func (f *fixture) reopen(options store.Options) *fixture {
	options.Sealer = labelled{}
	return &fixture{f.T, store.New(f.table, options), f.table, f.thread}
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) fails(code chat.Code, err error) {
	f.Helper()
	if chat.CodeOf(err) != code {
		f.Fatalf("got %v, want %s", err, code)
	}
}

func (f *fixture) newThread() string {
	thread, err := f.CreateThread(f.Context(), owner, "", "default")
	f.ok(err)
	return thread.UUID
}

func (f *fixture) try(content, requestID string) (chat.Run, error) {
	return f.Accept(f.Context(), store.Question{Input: chat.Input{User: chat.User{ID: owner}},
		Thread: f.thread, Content: content, RequestID: requestID, Token: "token", Profile: func(string) (string, time.Duration, error) { return "default", 5 * time.Minute, nil }})
}

func (f *fixture) ask(content string) chat.Run {
	f.Helper()
	run, err := f.try(content, "")
	f.ok(err)
	return run
}

func (f *fixture) acquire(ref chat.RunRef) *store.Lease {
	f.Helper()
	lease, _, err := f.Acquire(f.Context(), ref, 10)
	if lease == nil {
		f.Fatalf("no lease: %v", err)
	}
	f.Cleanup(lease.Close)
	return lease
}

func (f *fixture) answer(question, answer string) chat.Run {
	f.Helper()
	run := f.ask(question)
	lease := f.acquire(run.RunRef)
	lease.Stream(chat.EventDelta, answer)
	lease.Count(chat.Usage{InputTokens: 60, OutputTokens: 40})
	f.ok(lease.Finish(&store.Progress{Step: chat.Step{Reply: []chat.Part{chat.Text(answer)}}}, chat.Ending{Status: chat.Complete}))
	return run
}

func (f *fixture) messages() []chat.Message {
	f.Helper()
	_, messages, _, err := f.Messages(f.Context(), owner, f.thread, store.Page{Limit: 1000})
	f.ok(err)
	return messages
}

func (f *fixture) last() chat.Message {
	messages := f.messages()
	return messages[len(messages)-1]
}

func (f *fixture) events(run chat.Run) string {
	f.Helper()
	frames, err := f.Frames(f.Context(), run, 0)
	f.ok(err)
	var events []string
	for i, frame := range frames {
		if events = append(events, string(frame.Event)); frame.Seq != i+1 {
			f.Fatalf("frame %d has number %d", i+1, frame.Seq)
		}
	}
	return strings.Join(events, " ")
}

// stored returns every key and value in the table.
func (f *fixture) stored() string {
	var all strings.Builder
	f.ok(f.table.Each(func(item store.Item) error {
		if item.Data[0] != store.FormatVersion {
			f.Errorf("%v has no format version", item.Key)
		}
		all.WriteString(item.Partition + " " + item.Sort + " " + string(item.Data) + "\n")
		return nil
	}))
	return all.String()
}

func (f *fixture) holdsToken() bool { return strings.Contains(f.stored(), " K#") }

func equal[T comparable](f *fixture, got, want T) {
	f.Helper()
	if got != want {
		f.Fatalf("got %.300v, want %.300v", got, want)
	}
}

func TestTheAnswerIsStoredBeforeAnyWork(t *testing.T) {
	test(t, store.Options{}, func(f *fixture) {
		run := f.ask("  Why did\nrevenue fall? ")
		equal(f, f.last().UUID, run.AnswerUUID)
		equal(f, f.last().Status, chat.Pending)
		thread, err := f.Thread(f.Context(), owner, f.thread)
		f.ok(err)
		equal(f, thread.Title, "Why did revenue fall?")
		equal(f, thread.MessageCount, 2)
	})
}

func TestAUUIDIsNotACapability(t *testing.T) {
	test(t, store.Options{}, func(f *fixture) {
		run, ctx := f.ask("q"), f.Context()
		before := f.stored()
		_, get := f.Thread(ctx, "other", f.thread)
		_, _, _, read := f.Messages(ctx, "other", f.thread, store.Page{Limit: 2})
		_, rename := f.UpdateThread(ctx, "other", f.thread, store.ThreadUpdate{Title: new("x")})
		_, follow := f.Store.Run(ctx, "other", f.thread, run.Run)
		_, elsewhere := f.Store.Run(ctx, owner, f.thread, f.thread)
		_, post := f.Accept(ctx, store.Question{Input: chat.Input{User: chat.User{ID: "other"}}, Thread: f.thread, Content: "q"})
		_, _, resolve := f.Resolve(ctx, "other", f.thread, run.Run, "token", chat.ToolResult{CallID: "c"})
		for _, err := range []error{get, read, rename, follow, elsewhere, post, resolve, f.Cancel(ctx, "other", f.thread, run.Run),
			f.Rate(ctx, "other", run.AnswerUUID, true, ""), f.DeleteThread(ctx, "other", f.thread)} {
			f.fails(chat.NotFound, err)
		}
		equal(f, f.stored(), before)
	})
}

func TestARequestIDReturnsItsRunAndAWorkingThreadIsBusy(t *testing.T) {
	test(t, store.Options{}, func(f *fixture) {
		first, err := f.try("q", "one")
		f.ok(err)
		_, err = f.try("q", "two")
		f.fails(chat.Conflict, err)
		f.ok(f.Cancel(f.Context(), owner, f.thread, first.Run))
		f.answer("later", "a")
		again, err := f.try("q", "one")
		f.ok(err)
		equal(f, again.AnswerUUID, first.AnswerUUID)
		equal(f, len(f.messages()), 4)
	})
}

func TestContentLargerThanACommitIsStoredWholeAndDeletedWhole(t *testing.T) {
	test(t, store.Options{SoleProcess: true}, func(f *fixture) {
		question, answer := strings.Repeat("😀\x01", 50_000), strings.Repeat("é0123456789", 500_000)
		run := f.answer(question, answer)
		f.ok(f.Rate(f.Context(), owner, run.AnswerUUID, true, "good"))
		equal(f, f.messages()[0].Content, question)
		equal(f, f.last().Content, answer)
		lease := f.acquire(f.ask("more").RunRef)
		equal(f, lease.History[0].Steps[0].Reply[0].Text, answer)

		f.ok(f.DeleteThread(f.Context(), owner, f.thread))
		<-lease.Context().Done()
		equal(f, errors.Is(lease.Save(store.Progress{Step: lease.History[0].Steps[0]}), store.ErrLeaseLost), true)
		equal(f, f.stored(), "")
	})
}

func TestWithAStreamConsumerADeletedThreadWaitsForPurge(t *testing.T) {
	test(t, store.Options{}, func(f *fixture) {
		f.answer("q", "a")
		f.ok(f.Purge(f.Context(), f.thread))
		equal(f, len(f.messages()), 2)
		f.ok(f.DeleteThread(f.Context(), owner, f.thread))
		_, err := f.Thread(f.Context(), owner, f.thread)
		f.fails(chat.NotFound, err)
		f.ok(f.PruneAll(f.Context()))
		equal(f, f.stored(), "")
	})
}

func TestThreadsAndMessagesPage(t *testing.T) {
	test(t, store.Options{}, func(f *fixture) {
		newestFirst, questions := f.thread, ""
		for i := range 60 {
			newestFirst = f.newThread() + newestFirst
			questions += string(rune('0' + i))
			f.answer(string(rune('0'+i)), "a")
		}
		threads, asked := "", ""
		for page := (store.Page{Limit: 7}); ; {
			some, next, err := f.Threads(f.Context(), owner, page)
			f.ok(err)
			for _, thread := range some {
				threads += thread.UUID
			}
			if page.Cursor = next; next == "" {
				break
			}
		}
		for page := (store.Page{Limit: 55}); ; {
			_, some, next, err := f.Messages(f.Context(), owner, f.thread, page)
			f.ok(err)
			these := ""
			for i := 0; i < len(some); i += 2 {
				these += some[i].Content
			}
			if asked, page.Cursor = these+asked, next; next == "" {
				break
			}
		}
		equal(f, threads, newestFirst)
		equal(f, asked, questions)
	})
}

func TestDataFromANewerVersionIsRefusedAndLeftAlone(t *testing.T) {
	test(t, store.Options{}, func(f *fixture) {
		key := store.Key{Partition: "U#" + owner, Sort: "T#" + f.thread}
		item, err := f.table.Get(f.Context(), key)
		f.ok(err)
		item.Data[0]++
		f.ok(f.table.Commit(f.Context(), store.Write{Item: item}))
		_, err = f.try("q", "")
		f.fails(chat.Unavailable, err)
		f.fails(chat.Unavailable, f.DeleteThread(f.Context(), owner, f.thread))
		after, err := f.table.Get(f.Context(), key)
		f.ok(err)
		equal(f, after.Revision, item.Revision)
	})
}

func TestBudgetsRefuseWithTheTimeToWait(t *testing.T) {
	test(t, store.Options{RunsPerMinute: 2, TokensPerDay: 250}, func(f *fixture) {
		refusedFor := func() time.Duration {
			_, err := f.reopen(store.Options{RunsPerMinute: 2, TokensPerDay: 250}).try("q", "")
			f.fails(chat.RateLimited, err)
			return err.(*chat.Error).RetryAfter //nolint:errorlint // fails has checked it
		}
		f.answer("q", "a")
		time.Sleep(20 * time.Second)
		f.answer("q", "a")
		equal(f, refusedFor(), 40*time.Second)
		time.Sleep(40 * time.Second)
		equal(f, f.answer("q", "a").TokensLeft, 50)
		time.Sleep(time.Minute)
		equal(f, refusedFor(), 24*time.Hour-2*time.Minute) // the fake clock starts at midnight
		time.Sleep(24 * time.Hour)
		equal(f, f.answer("q", "a").TokensLeft, 250)
	})
}
