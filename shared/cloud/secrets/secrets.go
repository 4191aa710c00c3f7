// Package secrets reads what a configuration writes as {secret: ID} from AWS Secrets Manager.
package secrets

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
)

// Reader returns a function that reads a secret by its name, or by its ARN in any region.
func Reader(config aws.Config) func(ctx context.Context, id string) (string, error) {
	return func(ctx context.Context, id string) (string, error) {
		client := secretsmanager.NewFromConfig(config, func(options *secretsmanager.Options) {
			if name, err := arn.Parse(id); err == nil {
				options.Region = name.Region
			}
		})
		secret, err := client.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
		if err != nil {
			return "", err
		}
		if secret.SecretString == nil {
			return "", errors.New("it is binary; store it as text")
		}
		return *secret.SecretString, nil
	}
}
