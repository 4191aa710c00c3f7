host: {kind: superset, url: "https://superset.example.com"}
providers:
  gateway: {kind: masked, base_url: "https://gateway.example.com/v1"}
tiers:
  default: {provider: gateway, model: some-model}
runtime: plan_first
policies:
  - {kind: sql_role, options: {role: Analyst}}
telemetry:
  sinks: [{kind: usage}]
