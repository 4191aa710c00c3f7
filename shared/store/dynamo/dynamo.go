// Package dynamo is the store's table on Amazon DynamoDB.
package dynamo

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/superset-loupe/loupe/shared/store"
)

// Table implements store.Table. It never scans, and makes no batch call, which could leave items unprocessed.
type Table struct {
	client *dynamodb.Client
	name   *string
}

// New returns the table with this name. The retryer of config deals with throttling and lost replies.
func New(config aws.Config, name string) *Table {
	return &Table{client: dynamodb.NewFromConfig(config), name: &name}
}

// Get implements store.Table.
func (t *Table) Get(ctx context.Context, key store.Key) (store.Item, error) {
	reply, err := t.client.GetItem(ctx, &dynamodb.GetItemInput{
		TableName: t.name, Key: encodeKey(key), ConsistentRead: new(true),
	})
	if err != nil {
		return store.Item{}, fmt.Errorf("reading item %v: %w", key, err)
	}
	if len(reply.Item) == 0 {
		return store.Item{}, store.ErrNoItem
	}
	return decode(reply.Item), nil
}

// Range implements store.Table.
func (t *Table) Range(ctx context.Context, span store.Span) ([]store.Item, error) {
	if span.From > span.To {
		return nil, nil // DynamoDB calls an empty interval an error
	}
	query := &dynamodb.QueryInput{
		TableName:              t.name,
		KeyConditionExpression: new(PartitionKey + " = :partition AND " + SortKey + " BETWEEN :from AND :to"),
		ExpressionAttributeValues: attributes{
			":partition": text(span.Partition), ":from": text(span.From), ":to": text(span.To),
		},
		ScanIndexForward: new(!span.Reverse),
		ConsistentRead:   new(true),
	}
	if span.KeysOnly {
		query.ProjectionExpression = new(PartitionKey + ", " + SortKey + ", " + revision + ", " + Expiry)
	}
	var items []store.Item
	for {
		if span.Limit > 0 {
			query.Limit = new(int32(min(span.Limit-len(items), math.MaxInt32)))
		}
		page, err := t.client.Query(ctx, query)
		if err != nil {
			return nil, fmt.Errorf("reading partition %q: %w", span.Partition, err)
		}
		for _, item := range page.Items {
			items = append(items, decode(item))
		}
		if len(page.LastEvaluatedKey) == 0 || span.Limit > 0 && len(items) >= span.Limit {
			return items, nil
		}
		query.ExclusiveStartKey = page.LastEvaluatedKey
	}
}

// The attributes that the table's definition names. None is a reserved word in an expression.
const (
	PartitionKey = "pk"
	SortKey      = "sk"
	Expiry       = "expires"

	revision = "rev"
	payload  = "payload"
)

type attributes = map[string]types.AttributeValue

func text(value string) types.AttributeValue { return &types.AttributeValueMemberS{Value: value} }

func textOf(value types.AttributeValue) string {
	if member, ok := value.(*types.AttributeValueMemberS); ok {
		return member.Value
	}
	return ""
}

func encodeKey(key store.Key) attributes {
	return attributes{PartitionKey: text(key.Partition), SortKey: text(key.Sort)}
}

func encode(item store.Item) attributes {
	encoded := encodeKey(item.Key)
	encoded[revision] = text(item.Revision)
	if !item.Expires.IsZero() {
		encoded[Expiry] = &types.AttributeValueMemberN{Value: strconv.FormatInt(item.Expires.Unix(), 10)}
	}
	if len(item.Data) > 0 {
		encoded[payload] = &types.AttributeValueMemberB{Value: item.Data}
	}
	return encoded
}

func decode(encoded attributes) store.Item {
	item := store.Item{
		Key:      store.Key{Partition: textOf(encoded[PartitionKey]), Sort: textOf(encoded[SortKey])},
		Revision: textOf(encoded[revision]),
	}
	if number, ok := encoded[Expiry].(*types.AttributeValueMemberN); ok {
		if seconds, err := strconv.ParseInt(number.Value, 10, 64); err == nil {
			item.Expires = time.Unix(seconds, 0)
		}
	}
	if data, ok := encoded[payload].(*types.AttributeValueMemberB); ok {
		item.Data = data.Value
	}
	return item
}
