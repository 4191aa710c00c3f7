package store

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/superset-loupe/loupe/shared/chat"
)

// Question is a message to be answered.
type Question struct {
	chat.Input
	Thread    string
	Content   string
	Aside     string // see chat.Exchange
	RequestID string // when set, asking again returns the same run
	Token     string
	// Profile returns the key and the time limit of the profile that answers, given the thread's own key.
	Profile func(usual string) (string, time.Duration, error)
}

// Accept stores a question, an empty answer and a pending run, in one commit. The thread's last run is
// cancelled if it is waiting, and a Conflict if it is working.
func (s *Store) Accept(ctx context.Context, question Question) (run chat.Run, err error) {
	id := uuid.NewString()
	if question.RequestID != "" {
		id = uuid.NewSHA1(uuid.NameSpaceURL, []byte(question.Thread+question.RequestID)).String()
	}
	var sealed []byte
	err = retry(ctx, func() error {
		var thread threadRecord
		var tokensLeft int
		var spend []Write
		var refusal error // of the budget, which does not bind a repeated request
		err := s.together(
			func() (err error) { thread, err = s.thread(ctx, question.User.ID, question.Thread); return err },
			func() error { tokensLeft, spend, refusal = s.admit(ctx, question.User.ID); return nil },
			func() (err error) {
				if sealed == nil {
					sealed, err = s.options.Sealer.Seal(ctx, id, question.Token)
				}
				return err
			})
		if err != nil {
			return err
		}
		earlier, last, err := s.priorRuns(ctx, thread, id, question.RequestID != "")
		if run = earlier.Run; err != nil || earlier.id() != "" {
			return err
		}
		var timeout time.Duration
		if question.AgentKey, timeout, err = question.Profile(thread.AgentKey); err != nil || refusal != nil {
			return cmp.Or(err, refusal)
		}
		if err := s.makeWay(ctx, last); err != nil {
			return err
		}
		asked := now()
		record := runRecord{revision: Absent, Run: chat.Run{
			RunRef: chat.RunRef{Thread: thread.UUID, Run: id}, Owner: thread.Owner, Exchange: thread.Exchanges,
			QuestionUUID: uuid.NewString(), AnswerUUID: uuid.NewString(), Status: chat.Pending,
			CreatedOn: asked, Deadline: asked.Add(timeout), TokensLeft: tokensLeft,
		}}
		writes := append(s.acceptWrites(thread, &record, question, sealed), spend...)
		if err := s.commit(ctx, writes...); err != nil {
			return err
		}
		run = record.Run
		return nil
	})
	return run, err
}

// priorRuns reads the run that already answers a request, and the thread's last run. Either may be empty.
func (s *Store) priorRuns(ctx context.Context, thread threadRecord, id string, repeatable bool) (same, last runRecord, _ error) {
	read := func(run *runRecord, id string, wanted bool) func() error {
		return func() (err error) {
			if !wanted || thread.LastRun == "" {
				return nil
			}
			if *run, err = s.run(ctx, thread.UUID, id); chat.CodeOf(err) == chat.NotFound {
				return nil
			}
			return err
		}
	}
	// The last run is the same one when our own commit landed unseen.
	err := s.together(read(&same, id, repeatable || thread.LastRun == id), read(&last, thread.LastRun, true))
	return same, last, err
}

// makeWay ends the thread's last run if it is waiting or overdue.
func (s *Store) makeWay(ctx context.Context, last runRecord) error {
	if last.id() == "" || last.Status.Finished() {
		return nil
	}
	return s.finishIf(ctx, last.Thread, last.id(), func(run runRecord) (*chat.Ending, error) {
		if run.Status == chat.Waiting {
			return &cancelled, nil
		}
		if ending := overdue(run); ending != nil {
			return ending, nil
		}
		return nil, chat.Errorf(chat.Conflict, "This thread is still answering a question. Wait for it, or cancel run %s.", run.id())
	})
}

func (s *Store) acceptWrites(thread threadRecord, record *runRecord, question Question, sealed []byte) []Write {
	run := record.Run
	if s.view(thread).Title == "" {
		thread.Title, thread.QuotedOn = titleOf(question.Content), run.CreatedOn
	}
	thread.Exchanges++
	thread.LastRun, thread.ChangedOn = run.Run, run.CreatedOn
	thread.AgentKey, thread.Status = question.AgentKey, chat.Active

	extra := chat.Extra{RunID: run.Run, AgentKey: question.AgentKey, Model: question.Model, PageContext: question.Page}
	session := chat.NewFrame(chat.EventSession, chat.Session{ThreadUUID: run.Thread, MessageUUID: run.AnswerUUID})
	return append([]Write{
		thread.write(),
		put(messageKey(run, questionSlot), chat.Message{UUID: run.QuestionUUID, Role: chat.RoleUser,
			Content: question.Content, Status: chat.Complete, CreatedOn: run.CreatedOn, Extra: extra}),
		put(messageKey(run, answerSlot), chat.Message{UUID: run.AnswerUUID, Role: chat.RoleAssistant,
			Status: chat.Pending, CreatedOn: run.CreatedOn, Extra: extra}),
		put(answerKey(run.Owner, run.AnswerUUID), run.RunRef),
		put(stepKey(run, -1), chat.Exchange{Question: question.Content, Aside: question.Aside, AskedOn: run.CreatedOn}),
		put(inputKey(run), question.Input).until(logExpiry(run)),
		put(tokenKey(run), sealed).until(logExpiry(run)),
		put(activeKey(run.Run), run.RunRef),
	}, s.runWrites(record, []chat.Frame{session})...)
}

// titleOf returns the start of a question, on one line and cut between words where it has them.
func titleOf(question string) string {
	const longest = 60
	title := []rune(strings.Join(strings.Fields(question), " "))
	if len(title) <= longest {
		return string(title)
	}
	start := string(title[:longest])
	if space := strings.LastIndexByte(start, ' '); space > longest/2 {
		start = start[:space]
	}
	return start + "…"
}
