// Package catalog tells users which tools each profile has, without linking a model's SDK.
package catalog

import (
	"context"

	"github.com/superset-loupe/loupe/shared/cloud"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/policy"
	"github.com/superset-loupe/loupe/shared/tools"
)

// Of returns the part that lists these tools.
func Of(all []tools.Tool) cloud.Part {
	return func(_ context.Context, function *cloud.Function) error {
		function.Server.Tools = func(profile config.Profile) (names []string) {
			for _, tool := range all {
				if policy.Allows(profile.Tools, tool.Name) {
					names = append(names, tool.Name)
				}
			}
			return names
		}
		return nil
	}
}
