# Continue (without --config it starts by asking for an Anthropic key)
pin=@continuedev/cli@1.5.47
owns=.continue

set_up() {
  mkdir -p .continue
  cat > .continue/config.yaml <<END
name: mock
version: 1.0.0
schema: v1
models:
  - { name: mock-1, provider: openai, model: mock-1, apiBase: "$url/v1", apiKey: $key, roles: [chat], capabilities: [tool_use] }
  - { name: mock-2, provider: openai, model: mock-2, apiBase: "$url/v1", apiKey: $key, roles: [chat], capabilities: [tool_use] }
END
  wrapper "--config $home/.continue/config.yaml"
}
