package llm

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/superset-loupe/loupe/shared/chat"
)

const (
	maxNameLength   = 64
	aliasHashLength = 8
)

// Alias returns the name by which a model knows a tool, unless another tool already has that name.
// It matches ^[a-zA-Z][a-zA-Z0-9_]{0,63}$, and a name that does so is its own alias.
func Alias(name string) string {
	if validName(name) {
		return name
	}
	return hashed(name)
}

// aliases maps registered tool names to their aliases, one to one.
type aliases struct {
	byName, byAlias map[string]string
}

// aliasesFor names the tools on offer and those that the history called. Valid names choose first.
func aliasesFor(tools []Tool, turns []chat.Turn) aliases {
	a := aliases{make(map[string]string, len(tools)), make(map[string]string, len(tools))}
	for _, tool := range tools {
		if validName(tool.Name) {
			a.add(tool.Name)
		}
	}
	for _, tool := range tools {
		a.add(tool.Name)
	}
	for _, turn := range turns {
		for _, part := range turn.Parts {
			if part.Kind == chat.PartCall {
				a.add(part.Name)
			}
		}
	}
	return a
}

func (a aliases) add(name string) {
	if _, known := a.byName[name]; known {
		return
	}
	alias := Alias(name)
	for a.taken(alias) {
		alias = hashed(alias)
	}
	a.byName[name], a.byAlias[alias] = alias, name
}

func (a aliases) taken(alias string) bool {
	_, taken := a.byAlias[alias]
	return taken
}

// registered reverses an alias. A name that the model made up is left for the tool layer to answer.
func (a aliases) registered(alias string) string {
	if name, ok := a.byAlias[alias]; ok {
		return name
	}
	return alias
}

// hashed is as much of a name as is allowed and fits, and then a hash of all of it.
func hashed(name string) string {
	hash := digest(name, aliasHashLength)
	name = strings.Map(func(r rune) rune {
		if notInName(r) {
			return '_'
		}
		return r
	}, name)
	if name == "" || !isLetter(rune(name[0])) {
		name = "tool_" + name
	}
	return name[:min(len(name), maxNameLength-1-aliasHashLength)] + "_" + hash
}

func digest(text string, length int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])[:length]
}

func validName(name string) bool {
	return name != "" && len(name) <= maxNameLength && isLetter(rune(name[0])) && !strings.ContainsFunc(name, notInName)
}

func notInName(r rune) bool { return !isLetter(r) && r != '_' && (r < '0' || r > '9') }

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
