package store

import (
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
	Timeout   time.Duration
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
		thread, err := s.thread(ctx, question.User.ID, question.Thread)
		if err != nil {
			return err
		}
		if thread.LastRun != "" && (question.RequestID != "" || thread.LastRun == id) { // the latter when our own commit landed unseen
			if earlier, err := s.run(ctx, thread.UUID, id); chat.CodeOf(err) != chat.NotFound {
				run = earlier.Run
				return err
			}
		}
		tokensLeft, spend, err := s.admit(ctx, thread.Owner)
		if err != nil {
			return err
		}
		if err := s.makeWay(ctx, thread); err != nil {
			return err
		}
		if sealed == nil {
			if sealed, err = s.options.Sealer.Seal(ctx, id, question.Token); err != nil {
				return err
			}
		}
		asked := now()
		record := runRecord{revision: Absent, Run: chat.Run{
			RunRef: chat.RunRef{Thread: thread.UUID, Run: id}, Owner: thread.Owner, Exchange: thread.Exchanges,
			QuestionUUID: uuid.NewString(), AnswerUUID: uuid.NewString(), Status: chat.Pending,
			CreatedOn: asked, Deadline: asked.Add(question.Timeout), TokensLeft: tokensLeft,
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

// makeWay ends the thread's last run if it is waiting or overdue.
func (s *Store) makeWay(ctx context.Context, thread threadRecord) error {
	if thread.LastRun == "" {
		return nil
	}
	return s.finishIf(ctx, thread.UUID, thread.LastRun, func(run runRecord) (*chat.Ending, error) {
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
