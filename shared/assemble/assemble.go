// Package assemble turns a configuration into working parts, by name. Only binaries that call a model
// import it. A deployment's own Go module adds entries to a Registry; see docs/extending.md.
package assemble

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/superset-loupe/loupe/shared/agent"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/host"
	"github.com/superset-loupe/loupe/shared/llm"
	"github.com/superset-loupe/loupe/shared/policy"
	"github.com/superset-loupe/loupe/shared/prompt"
	"github.com/superset-loupe/loupe/shared/store"
	"github.com/superset-loupe/loupe/shared/tools"
)

// Registry holds the constructors that a configuration can name.
type Registry struct {
	Providers map[string]func(context.Context, config.Provider) (llm.Provider, error)
	Runtimes  map[string]agent.Runtime
	Policies  map[string]func(config.Policy) (policy.Policy, error)
	Mutators  map[string]prompt.Mutator
	Tools     []tools.Tool
}

// Builtin returns a new registry of the parts that Loupe ships.
func Builtin() *Registry {
	return &Registry{
		Providers: builtinProviders(),
		Runtimes:  map[string]agent.Runtime{"tool_loop": agent.ToolLoop{}},
		Policies: map[string]func(config.Policy) (policy.Policy, error){
			"deny_tables":  func(c config.Policy) (policy.Policy, error) { return policy.DenyTables(c.Patterns) },
			"deny_columns": func(c config.Policy) (policy.Policy, error) { return policy.DenyColumns(c.Patterns) },
			"ask_before":   func(c config.Policy) (policy.Policy, error) { return policy.AskBefore(c.Patterns) },
		},
		Mutators: map[string]prompt.Mutator{},
		Tools:    tools.Builtin(),
	}
}

// Agent builds the agent that a configuration describes, reporting every fault with its line. It calls no
// service, so it also serves to check a configuration, with no store and no host.
func (r *Registry) Agent(ctx context.Context, cfg *config.Config, storage *store.Store, bi host.Host) (*agent.Agent, error) {
	a := &agent.Agent{Config: cfg, Store: storage, Host: bi, Zone: cfg.Zone()}
	var runtimeErr, providersErr, toolsErr error
	a.Runtime, runtimeErr = named(cfg, "runtime", "runtime", cfg.Runtime, r.Runtimes)
	a.Providers, providersErr = r.providers(ctx, cfg)
	if a.Box, toolsErr = r.box(cfg); toolsErr == nil {
		a.Prompts, toolsErr = r.prompts(cfg, a.Box.Names())
	}
	return a, errors.Join(runtimeErr, providersErr, toolsErr)
}

func named[T any](cfg *config.Config, path, what, name string, table map[string]T) (T, error) {
	entry, ok := table[name]
	if !ok {
		return entry, cfg.Errorf(path, "%s", config.Unknown(what, name, slices.Collect(maps.Keys(table))))
	}
	return entry, nil
}

func (r *Registry) box(cfg *config.Config) (*tools.Box, error) {
	options := tools.Options{Tools: r.Tools, ClientAllow: cfg.ClientTools.Allow, ClientDeny: cfg.ClientTools.Deny}
	var faults error
	for i, settings := range cfg.Policies {
		at := fmt.Sprint("policies.", i)
		build, err := named(cfg, at+".kind", "kind", settings.Kind, r.Policies)
		if err != nil {
			faults = errors.Join(faults, err)
		} else if link, err := build(settings); err != nil {
			faults = errors.Join(faults, cfg.Errorf(at, "%v", err))
		} else {
			options.Policies = append(options.Policies, link)
		}
	}
	if faults != nil {
		return nil, faults
	}
	return tools.NewBox(options)
}
