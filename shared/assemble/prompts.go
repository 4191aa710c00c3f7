package assemble

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/policy"
	"github.com/superset-loupe/loupe/shared/prompt"
)

// prompts assembles each profile's prompt, and checks the names that the profiles use.
func (r *Registry) prompts(cfg *config.Config, toolNames []string) (map[string]prompt.Prompt, error) {
	shared := append(prompt.CoreSections(), sections(prompt.Deployment, "prompt.sections", cfg.Prompt.Sections)...)
	recipe := prompt.Recipe{Disable: cfg.Prompt.Disable, Tools: toolNames}
	var faults error
	if cfg.Prompt.Mutator != "" {
		recipe.Mutator, faults = named(cfg, "prompt.mutator", "mutator", cfg.Prompt.Mutator, r.Mutators)
	}
	prompts, ids := map[string]prompt.Prompt{}, []string(nil)
	for _, key := range cfg.ProfileKeys() {
		at, profile := "profiles."+key, cfg.Profiles[key]
		recipe.Sections = slices.Concat(shared, sections(prompt.Profile, at+".sections", profile.Sections))
		recipe.Allowed = func(tool string) bool { return policy.Allows(profile.Tools, tool) }
		for _, section := range recipe.Sections {
			ids = append(ids, section.ID)
		}
		var err error
		if prompts[key], err = prompt.Assemble(recipe); err != nil {
			return nil, err
		}
		for i, name := range profile.Tools {
			// Patterns, and the names of browsers' and MCP servers' tools, are only known at run time.
			if !strings.ContainsAny(name, "*?[.") && !strings.Contains(name, "__") && !slices.Contains(toolNames, name) {
				faults = errors.Join(faults, cfg.Errorf(fmt.Sprint(at, ".tools.", i), "%s", config.Unknown("tool", name, toolNames)))
			}
		}
	}
	slices.Sort(ids)
	for i, id := range cfg.Prompt.Disable {
		if !slices.Contains(ids, id) {
			faults = errors.Join(faults, cfg.Errorf(fmt.Sprint("prompt.disable.", i), "%s", config.Unknown("section", id, slices.Compact(slices.Clone(ids)))))
		}
	}
	return prompts, faults
}

func sections(layer prompt.Layer, author string, configured []config.Section) []prompt.Section {
	made := make([]prompt.Section, len(configured))
	for i, section := range configured {
		made[i] = prompt.Section{ID: section.ID, Layer: layer, Author: author, Text: section.Text}
	}
	return made
}
