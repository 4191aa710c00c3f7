// Package catalog tells users which tools each profile has, without linking a model's SDK.
package catalog

import (
	"context"
	"slices"

	"github.com/superset-loupe/loupe/shared/cloud"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/knowledge"
	"github.com/superset-loupe/loupe/shared/policy"
	"github.com/superset-loupe/loupe/shared/tools"
)

// Of returns the part that lists these tools, and those of the configuration's knowledge.
func Of(all []tools.Tool) cloud.Part {
	return func(_ context.Context, function *cloud.Function) error {
		var names []string
		for _, tool := range all {
			names = append(names, tool.Name)
		}
		names = append(names, knowledge.ToolNames(function.Config)...)
		function.Server.Tools = func(profile config.Profile) []string {
			return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !policy.Allows(profile.Tools, name) })
		}
		return nil
	}
}
