package extension

import (
	"context"
	"errors"
	"slices"

	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/policy"
)

// newSQLRole keeps raw SQL, through any tool, for one role.
func newSQLRole(settings config.Policy) (policy.Policy, error) {
	role := settings.Options["role"].Value()
	if role == "" {
		return nil, errors.New("name the role, as in options: {role: Analyst}")
	}
	return policy.Func(func(_ context.Context, action policy.Action) (policy.Decision, error) {
		isRaw := slices.ContainsFunc(action.Reads, func(read policy.Read) bool { return read.SQL != "" })
		if isRaw && !slices.Contains(action.User.Roles, role) {
			return policy.Refusef("Raw SQL needs the role %s. Use query_dataset.", role), nil
		}
		return policy.Decision{}, nil
	}), nil
}
