package assemble

import (
	"errors"
	"slices"

	"github.com/superset-loupe/loupe/shared/agent"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/knowledge"
	"github.com/superset-loupe/loupe/shared/mcp"
	"github.com/superset-loupe/loupe/shared/policy"
	"github.com/superset-loupe/loupe/shared/tools"
)

func builtinPolicies() map[string]func(config.Policy) (policy.Policy, error) {
	return map[string]func(config.Policy) (policy.Policy, error){
		"deny_tables":  func(c config.Policy) (policy.Policy, error) { return policy.DenyTables(c.Patterns) },
		"deny_columns": func(c config.Policy) (policy.Policy, error) { return policy.DenyColumns(c.Patterns) },
		"ask_before":   func(c config.Policy) (policy.Policy, error) { return policy.AskBefore(c.Patterns) },
	}
}

func builtinKnowledge() map[string]func(config.KnowledgeProvider) (knowledge.Provider, error) {
	return map[string]func(config.KnowledgeProvider) (knowledge.Provider, error){
		config.Folder:       func(c config.KnowledgeProvider) (knowledge.Provider, error) { return knowledge.OpenFolder(c.Dir) },
		config.Descriptions: func(config.KnowledgeProvider) (knowledge.Provider, error) { return knowledge.Descriptions{}, nil },
	}
}

// equip gives an agent its tools, and the prompts that speak of them.
func (r *Registry) equip(a *agent.Agent) error {
	cfg := a.Config
	policies, policiesErr := each(cfg, "policies", cfg.Policies, r.Policies, func(c *config.Policy) string { return c.Kind })
	library, knowledgeErr := each(cfg, "knowledge.providers", cfg.Knowledge.Providers, r.Knowledge, func(c *config.KnowledgeProvider) string {
		c.Dir = cfg.Path(cfg.Knowledge.Dir)
		return c.Kind
	})
	servers, serversErr := mcp.New(cfg, agent.TokenOf)
	a.Release = servers.Close
	options := tools.Options{
		Tools: slices.Concat(r.Tools, knowledge.Library(library).Tools()), Policies: policies,
		ClientAllow: cfg.ClientTools.Allow, ClientDeny: cfg.ClientTools.Deny,
	}
	if len(servers) > 0 {
		options.Sources = []tools.Source{servers}
	}
	var err error
	if a.Box, err = tools.NewBox(options); err == nil && knowledgeErr == nil {
		a.Prompts, err = r.prompts(cfg, a.Box.Names(), library)
	}
	return errors.Join(policiesErr, knowledgeErr, serversErr, err)
}
