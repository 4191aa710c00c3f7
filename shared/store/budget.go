package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/superset-loupe/loupe/shared/chat"
)

const (
	day        = 24 * time.Hour
	startsName = "starts"
)

// budgetRecord is either a user's recent starts, or one shard of their tokens, so that runs which end
// together seldom collide.
type budgetRecord struct {
	Starts []time.Time `json:"starts,omitempty"`
	Day    time.Time   `json:"day,omitzero"` // in UTC
	Tokens int         `json:"tokens,omitempty"`
}

// admit checks the owner's budgets. It returns the tokens left today, and the writes that count a new run.
func (s *Store) admit(ctx context.Context, owner string) (tokensLeft int, spend []Write, err error) {
	perMinute, perDay := s.options.RunsPerMinute, s.options.TokensPerDay
	if perMinute == 0 && perDay == 0 {
		return 0, nil, nil
	}
	items, err := s.table.Range(ctx, prefixed(userPrefix+owner, budgetPrefix))
	if err != nil {
		return 0, nil, err
	}
	at, spent := now(), 0
	starts, revision := []time.Time(nil), Absent
	for _, item := range items {
		var record budgetRecord
		if err := s.decode(ctx, item, &record); err != nil {
			return 0, nil, err
		}
		if item.Key == budgetKey(owner, startsName) {
			starts, revision = record.Starts, item.Revision
		} else if record.Day.Equal(at.Truncate(day)) {
			spent += record.Tokens
		}
	}
	if perDay > 0 {
		if tokensLeft = perDay - spent; tokensLeft <= 0 {
			return 0, nil, &chat.Error{Code: chat.RateLimited, RetryAfter: at.Truncate(day).Add(day).Sub(at),
				Message: fmt.Sprintf("You have used today's %d tokens. The allowance renews at midnight UTC.", perDay)}
		}
	}
	if perMinute == 0 {
		return tokensLeft, nil, nil
	}
	starts = slices.DeleteFunc(starts, func(start time.Time) bool { return at.Sub(start) >= time.Minute })
	if len(starts) >= perMinute {
		return 0, nil, &chat.Error{Code: chat.RateLimited, RetryAfter: starts[len(starts)-perMinute].Add(time.Minute).Sub(at),
			Message: fmt.Sprintf("You have reached the limit of %d questions a minute. Wait a moment and ask again.", perMinute)}
	}
	counted := put(budgetKey(owner, startsName), budgetRecord{Starts: append(starts, at)})
	return tokensLeft, []Write{counted.when(revision).until(at.Add(day))}, nil
}

// charge returns the writes that count a run's tokens against its owner's day.
func (s *Store) charge(ctx context.Context, run chat.Run) ([]Write, error) {
	tokens := run.Usage.InputTokens + run.Usage.OutputTokens
	if run.TokensLeft == 0 || tokens == 0 {
		return nil, nil
	}
	key, today := budgetKey(run.Owner, shardOf(run.Run)), now().Truncate(day)
	var record budgetRecord
	revision, err := s.get(ctx, key, &record)
	if errors.Is(err, ErrNoItem) {
		revision = Absent
	} else if err != nil {
		return nil, err
	}
	if record.Day.Equal(today) {
		tokens += record.Tokens
	}
	return []Write{put(key, budgetRecord{Day: today, Tokens: tokens}).when(revision).until(today.Add(2 * day))}, nil
}
