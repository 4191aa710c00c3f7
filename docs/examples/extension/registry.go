// Package extension adds a provider, a runtime, a policy, a tool and a sink to Loupe, from outside it.
package extension

import "github.com/superset-loupe/loupe/shared/assemble"

// Registry returns Loupe's parts and this module's, under the names that loupe.yaml uses.
func Registry() *assemble.Registry {
	registry := assemble.Builtin()
	registry.Providers["masked"] = newMasked
	registry.Runtimes["plan_first"] = planFirst{}
	registry.Policies["sql_role"] = newSQLRole
	registry.Sinks["usage"] = newUsage
	registry.Tools = append(registry.Tools, fiscalQuarter())
	return registry
}
