package config

import "cmp"

// Suggestions say whether and how a model proposes opening questions.
type Suggestions struct {
	Enabled      bool   `yaml:"enabled"`
	Count        int    `yaml:"count"`
	Tier         string `yaml:"tier"`
	Model        string `yaml:"model"` // in place of the tier's own, on its provider
	MaxTokens    int    `yaml:"max_tokens"`
	Prompt       string `yaml:"prompt"`
	CallsPerHour int    `yaml:"calls_per_hour"` // for each user
}

// SuggestionModels lists the models that propose questions, in the order they are tried.
func (c *Config) SuggestionModels() []Model {
	models := c.Tier(c.Suggestions.Tier).Models()
	models[0].Model = cmp.Or(c.Suggestions.Model, models[0].Model)
	return models
}

func (c *checker) suggestions() {
	c.oneOf("suggestions.tier", "tier", c.Suggestions.Tier, TierNames...)
	c.between("suggestions.count", c.Suggestions.Count, 1, 10)
	c.between("suggestions.max_tokens", c.Suggestions.MaxTokens, 16, 16_000)
	c.between("suggestions.calls_per_hour", c.Suggestions.CallsPerHour, 1, 1000)
}
