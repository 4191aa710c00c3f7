package dynamo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/superset-loupe/loupe/shared/store"
)

const (
	contendedAttempts = 10
	firstPause        = 10 * time.Millisecond
	longestPause      = 500 * time.Millisecond
)

var errUnknownOutcome = errors.New("a reply was lost and the item has changed since, so the write may have been applied")

// Commit implements store.Table. One write goes alone, at half the price of a transaction.
func (t *Table) Commit(ctx context.Context, writes ...store.Write) error {
	if err := store.CheckLimits(writes); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		var err error
		switch {
		case len(writes) > 1:
			err = t.transact(ctx, writes)
		case writes[0].Op == store.Check:
			err = t.check(ctx, writes[0])
		default:
			err = t.write(ctx, writes[0])
		}
		if err == nil || errors.Is(err, store.ErrCondition) {
			return err
		}
		if !contended(err) || attempt == contendedAttempts {
			return fmt.Errorf("writing item %v: %w", writes[0].Key, err)
		}
		select {
		case <-time.After(rand.N(min(firstPause<<attempt, longestPause))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// transact may be repeated by the SDK, which gives every attempt the same idempotency token.
func (t *Table) transact(ctx context.Context, writes []store.Write) error {
	actions := make([]types.TransactWriteItem, len(writes))
	for i, write := range writes {
		expression, values := condition(write)
		switch write.Op {
		case store.Put:
			actions[i].Put = &types.Put{
				TableName: t.name, Item: encode(write.Item),
				ConditionExpression: expression, ExpressionAttributeValues: values,
			}
		case store.Delete:
			actions[i].Delete = &types.Delete{
				TableName: t.name, Key: encodeKey(write.Key),
				ConditionExpression: expression, ExpressionAttributeValues: values,
			}
		case store.Check:
			actions[i].ConditionCheck = &types.ConditionCheck{
				TableName: t.name, Key: encodeKey(write.Key),
				ConditionExpression: expression, ExpressionAttributeValues: values,
			}
		}
	}
	_, err := t.client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: actions})
	if cancelledFor(err, "ConditionalCheckFailed") {
		return store.ErrCondition
	}
	return err
}

func (t *Table) check(ctx context.Context, write store.Write) error {
	item, err := t.Get(ctx, write.Key)
	if errors.Is(err, store.ErrNoItem) {
		item.Revision = store.Absent
	} else if err != nil {
		return err
	}
	if item.Revision != write.If {
		return store.ErrCondition
	}
	return nil
}

// write puts or deletes one item. Such a call has no idempotency token: when the SDK repeats one whose reply
// was lost, the condition fails against the first attempt's own result, which must not be reported as ErrCondition.
func (t *Table) write(ctx context.Context, write store.Write) error {
	var attempts attemptLog
	var err error
	expression, values := condition(write)
	if write.Op == store.Put {
		_, err = t.client.PutItem(ctx, &dynamodb.PutItemInput{
			TableName: t.name, Item: encode(write.Item),
			ConditionExpression: expression, ExpressionAttributeValues: values,
			ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld,
		}, attempts.watch)
	} else {
		_, err = t.client.DeleteItem(ctx, &dynamodb.DeleteItemInput{
			TableName: t.name, Key: encodeKey(write.Key),
			ConditionExpression: expression, ExpressionAttributeValues: values,
		}, attempts.watch)
	}
	refusal, refused := errors.AsType[*types.ConditionalCheckFailedException](err)
	switch {
	case err == nil || !attempts.replyLost && !refused:
		return err
	case !attempts.replyLost:
		return store.ErrCondition
	case refused && write.Op == store.Put && textOf(refusal.Item[revision]) == write.Revision:
		return nil
	case refused || contended(err):
		return errUnknownOutcome
	}
	return err
}

// attemptLog notes whether the SDK repeated a call that DynamoDB may have carried out.
type attemptLog struct {
	aws.Retryer
	replyLost bool
}

func (l *attemptLog) watch(options *dynamodb.Options) {
	l.Retryer, options.Retryer = options.Retryer, l
}

func (l *attemptLog) RetryDelay(attempt int, err error) (time.Duration, error) {
	throttled := retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
	l.replyLost = l.replyLost || !throttled
	return l.Retryer.RetryDelay(attempt, err)
}

func condition(write store.Write) (expression *string, values attributes) {
	switch write.If {
	case store.Always:
		return nil, nil
	case store.Absent:
		return new("attribute_not_exists(" + PartitionKey + ")"), nil
	}
	return new(revision + " = :revision"), attributes{":revision": text(write.If)}
}

// contended reports a refusal that applied nothing and that the SDK does not retry: another transaction held
// an item, or one action of a transaction was throttled.
func contended(err error) bool {
	_, conflict := errors.AsType[*types.TransactionConflictException](err)
	return conflict || cancelledFor(err, "TransactionConflict") ||
		cancelledFor(err, "ThrottlingError") || cancelledFor(err, "ProvisionedThroughputExceeded")
}

func cancelledFor(err error, code string) bool {
	if cancelled, ok := errors.AsType[*types.TransactionCanceledException](err); ok {
		for _, reason := range cancelled.CancellationReasons {
			if aws.ToString(reason.Code) == code {
				return true
			}
		}
	}
	return false
}
