# Loupe on the model that `make run-model` serves. Its context is 8,192 tokens, so results and answers are kept short.
providers:
  local: {kind: openai, base_url: "http://127.0.0.1:8012/v1"}
tiers:
  default: {provider: local, model: SmolLM2-1.7B-Instruct-Q8_0, temperature: 0, max_tokens: 160}
limits: {max_turns: 4, timeout_seconds: 3600, max_result_bytes: 2048}
profiles:
  default: {tools: [query_dataset, execute_sql, get_schema]}
