# Everything that changes the stack, and that infra/example.yaml leaves alone.
execution: inline
host:
  kind: superset
  url: http://superset.internal:8088
  public_url: https://superset.example.com
  headers: {X-Proxy-Key: {secret: loupe/proxy}}
allowed_origins: [https://portal.example.com]
providers:
  bedrock: {kind: bedrock, region: eu-west-1}
  gateway: {kind: openai, base_url: "https://models.example.com/v1", api_key: {secret: loupe/gateway}}
tiers:
  default:
    provider: bedrock
    model: eu.vendor.routed-v1:0
    fallbacks: [{provider: bedrock, model: vendor.plain-4.5}, {provider: gateway, model: elsewhere}]
  fast: {provider: bedrock, model: "arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/a1b2c3"}
profiles:
  patient: {limits: {timeout_seconds: 3600}}
knowledge: {dir: knowledge}
suggestions: {enabled: true, tier: default, model: vendor.small-v1}
mcp_servers:
  docs: {url: "https://docs.example.com/mcp", headers: {Authorization: {secret: loupe/docs}}}
telemetry: {sinks: [{kind: cloudwatch, namespace: Acme/Loupe}]}
