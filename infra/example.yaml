# What `make synth` uses when it is given no configuration. Copy it, and put in your own Superset and
# models: `make deploy` refuses an address under example.com.
host:
  kind: superset
  url: https://superset.example.com
providers:
  bedrock: {kind: bedrock}
tiers:
  default: {provider: bedrock, model: us.anthropic.claude-sonnet-4-5-20250929-v1:0}
  fast: {provider: bedrock, model: us.anthropic.claude-haiku-4-5-20251001-v1:0}
retention_days: 90
