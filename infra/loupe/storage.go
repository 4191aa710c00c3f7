package loupe

import (
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"

	"github.com/superset-loupe/loupe/shared/store/dynamo"
)

const day = 24 * time.Hour

func (l *Loupe) addTable() {
	l.Table = awsdynamodb.NewTable(l.Construct, new("Table"), &awsdynamodb.TableProps{
		PartitionKey:        &awsdynamodb.Attribute{Name: new(dynamo.PartitionKey), Type: awsdynamodb.AttributeType_STRING},
		SortKey:             &awsdynamodb.Attribute{Name: new(dynamo.SortKey), Type: awsdynamodb.AttributeType_STRING},
		TimeToLiveAttribute: new(dynamo.Expiry),
		BillingMode:         awsdynamodb.BillingMode_PAY_PER_REQUEST,
		Stream:              awsdynamodb.StreamViewType_KEYS_ONLY, // so that no question, row or token leaves the table
		RemovalPolicy:       awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE,
		PointInTimeRecoverySpecification: &awsdynamodb.PointInTimeRecoverySpecification{
			PointInTimeRecoveryEnabled: new(true),
		},
	})
}

func (l *Loupe) addTokenKey() {
	l.tokenKey = awskms.NewKey(l.Construct, new("TokenKey"), &awskms.KeyProps{
		Description:       new("Loupe: seals the asker's token while a run works"),
		EnableKeyRotation: new(true),
		RemovalPolicy:     awscdk.RemovalPolicy_DESTROY, // nothing that outlives a run is sealed with it
		PendingWindow:     duration(7 * day),
	})
}
