package cli

import (
	"context"
	"crypto/rand"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"

	"github.com/superset-loupe/loupe/shared/cloud/secrets"
	"github.com/superset-loupe/loupe/shared/config"
)

// resolveSecrets looks for AWS credentials only when the configuration refers to Secrets Manager.
func resolveSecrets(ctx context.Context, cfg *config.Config) error {
	for _, secret := range cfg.Secrets() {
		if secret.ID != "" {
			account, err := awsconfig.LoadDefaultConfig(ctx)
			if err != nil {
				return err
			}
			return cfg.Resolve(ctx, "", secrets.Reader(account))
		}
	}
	return cfg.Resolve(ctx, "", nil)
}

// resolveOffline leaves Secrets Manager alone, for a check that uses no secret.
func resolveOffline(ctx context.Context, cfg *config.Config) error {
	return cfg.Resolve(ctx, "", func(context.Context, string) (string, error) { return rand.Text(), nil })
}
