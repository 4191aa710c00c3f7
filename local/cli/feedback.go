package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/spf13/cobra"

	"github.com/superset-loupe/loupe/local/bolt"
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/store"
	"github.com/superset-loupe/loupe/shared/store/dynamo"
)

func feedbackCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "feedback",
		Short: "Export rated answers with their question, page and SQL",
		Long: `Export every user's rated answers, one JSON object a line, with the question, the page context and the SQL.
It reads a stopped server's data folder, or a deployment's table with your AWS credentials.`,
		Example: `  loupe feedback --disliked > cases.jsonl
  loupe feedback --table TABLE --config loupe.yaml`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	data := flags.String("data", ".loupe", "the data `DIR` of loupe serve")
	name := flags.String("table", "", "the `NAME` of a deployment's DynamoDB table")
	file := flags.String("config", "", "the configuration `FILE`, for its retention")
	disliked := flags.Bool("disliked", false, "export only the thumbs-down")
	command.MarkFlagsMutuallyExclusive("data", "table")
	command.RunE = func(command *cobra.Command, _ []string) error {
		cfg, err := config.Load(*file)
		if err != nil {
			return err
		}
		table, release, err := openTable(command.Context(), *data, *name)
		if err != nil {
			return err
		}
		return errors.Join(store.New(table, api.StoreOptions(cfg)).EachReview(command.Context(), func(review chat.Review) (err error) {
			if !*disliked || !review.Liked {
				_, err = fmt.Fprintf(command.OutOrStdout(), "%s\n", chat.JSON(review))
			}
			return err
		}), release())
	}
	return command
}

func openTable(ctx context.Context, folder, name string) (store.Table, func() error, error) {
	if name != "" {
		account, err := awsconfig.LoadDefaultConfig(ctx)
		return dynamo.New(account, name), func() error { return nil }, err
	}
	if _, err := os.Stat(filepath.Join(folder, bolt.FileName)); err != nil {
		return nil, nil, fmt.Errorf("%s holds no store; name the data folder with --data, or a table with --table", folder)
	}
	table, err := bolt.OpenFolder(folder)
	if err != nil {
		return nil, nil, err
	}
	return table, table.Close, nil
}
