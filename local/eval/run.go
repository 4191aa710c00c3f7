package eval

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/superset-loupe/loupe/local/client"
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/host"
)

// Loupe is a running server and its host, as one user.
type Loupe struct {
	Client  *client.Client
	Host    host.Session
	Profile string
	Limits  config.RunLimits // the profile's
}

// Runner asks cases of one configuration.
type Runner struct {
	// Open starts a Loupe on a SQLite file, or on the configured host when database is empty.
	Open     func(ctx context.Context, database string) (_ Loupe, stop func(), _ error)
	Parallel int
	Progress func(Result) // never called twice at once
}

// hopeless is how many runs in a row may fail alike, with nothing from the model, before the rest are given up.
const hopeless = 5

// Run returns the results in the cases' order. With an error, it returns those that were finished.
func (r Runner) Run(ctx context.Context, cases []Case) ([]Result, error) {
	folder, err := os.MkdirTemp("", "loupe-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if cases, err = withDatabases(ctx, cases, folder); err != nil {
		return nil, err
	}
	var (
		results   = make([]Result, len(cases))
		databases []string
		mu        sync.Mutex
		streak    []string
	)
	record := func(i int, result Result) error {
		mu.Lock()
		defer mu.Unlock()
		results[i] = result
		r.Progress(result)
		silent := result.Status != Broken && result.Answer == "" && len(result.Steps) == 0
		if len(streak) > 0 && (!silent || streak[0] != result.Reason) {
			streak = nil
		}
		if silent {
			streak = append(streak, result.Reason)
		}
		if len(streak) >= hopeless {
			return fmt.Errorf("stopped, since %d questions in a row ended with: %s", hopeless, result.Reason)
		}
		return nil
	}
	for _, c := range cases {
		if err == nil && !slices.Contains(databases, c.Database) {
			databases = append(databases, c.Database)
			err = r.runOn(ctx, c.Database, cases, record)
		}
	}
	return slices.DeleteFunc(results, func(result Result) bool { return result.Status == "" }), err
}

func (r Runner) runOn(ctx context.Context, database string, cases []Case, record func(int, Result) error) error {
	loupe, stop, err := r.Open(ctx, database)
	if err != nil {
		return err
	}
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Parallel)
	for i, c := range cases {
		if c.Database != database {
			continue
		}
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			result, err := loupe.try(ctx, c)
			if err != nil {
				return fmt.Errorf("case %s: %w", c.ID, err)
			}
			return record(i, result)
		})
	}
	return group.Wait()
}

// try returns an error only for what is no fault of the case's or the model's, such as an expired token.
func (l Loupe) try(ctx context.Context, c Case) (Result, error) {
	result := Result{ID: string(c.ID), Tags: c.Tags, Question: c.Question, Rating: c.Rating}
	references, err := l.references(ctx, c)
	if code := chat.CodeOf(err); err != nil && (ctx.Err() != nil || code == chat.Unauthorized || code == chat.Unavailable) {
		return result, err
	} else if err != nil {
		result.Status, result.Reason = Broken, "the reference did not run: "+err.Error()
		return result, nil
	}
	began := time.Now()
	run, err := l.ask(ctx, c)
	if err != nil {
		return result, err
	}
	result.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	result.judge(c, references, run)
	return result, nil
}

// exchange is what a run did.
type exchange struct {
	answer, failure string
	filtered        bool // the page has filters
	calls           []chat.ToolCall
	figures         []chat.Figure
	usage           chat.Usage
}

// ask puts a question in a thread of its own. Nobody is there to approve a call, so each is refused.
func (l Loupe) ask(ctx context.Context, c Case) (e exchange, _ error) {
	run, err := l.Client.Post(ctx, "", api.Question{Content: c.Question, Page: c.Page, AgentKey: l.Profile})
	for done := false; err == nil && !done; {
		var frames []chat.Frame
		frames, err = run.Collect(ctx)
		done = len(frames) > 0 && frames[len(frames)-1].Event == chat.EventDone
		for _, frame := range frames {
			if e.note(frame); frame.Event == chat.EventClientCall && !done && err == nil {
				err = run.Resolve(ctx, chat.ToolResult{CallID: chat.DataOf[chat.ClientCall](frame).CallID, Approved: new(false)})
			}
		}
	}
	if err != nil {
		return e, err
	}
	thread, err := l.Client.Thread(ctx, run.Thread)
	for _, message := range thread.Messages {
		if message.Extra.Usage != nil {
			e.usage = e.usage.Plus(*message.Extra.Usage)
		}
	}
	return e, err
}

func (e *exchange) note(frame chat.Frame) {
	switch frame.Event {
	case chat.EventThinking:
		thinking := chat.DataOf[chat.Thinking](frame)
		e.filtered = e.filtered || thinking.Stage == chat.StageContext && gjson.GetBytes(thinking.Meta, "filters.#").Int() > 0
	case chat.EventCheckpoint:
		e.calls = append(e.calls, chat.DataOf[chat.Checkpoint](frame).Meta)
	case chat.EventFinal:
		final := chat.DataOf[chat.Final](frame)
		e.answer, e.figures = final.Content, final.Figures
	case chat.EventError:
		e.failure = chat.DataOf[chat.Failure](frame).Error
	}
}
