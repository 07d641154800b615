# OpenCode
pin=opencode-ai@1.19.5
oldest=1.18.14
owns=.config/opencode

set_up() {
  mkdir -p .config/opencode
  cat > .config/opencode/opencode.json <<END
{ "model": "mock/mock-1", "enabled_providers": ["mock"], "autoupdate": false, "share": "disabled",
  "permission": { "edit": "ask", "bash": { "*": "ask", "sleep 20": "allow" } },
  "provider": { "mock": { "npm": "@ai-sdk/openai-compatible", "name": "Mock",
    "options": { "baseURL": "$url/v1", "apiKey": "$key" }, "models": { "mock-1": {}, "mock-2": {} } } } }
END
  wrapper '' OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 \
    OPENCODE_DISABLE_LSP_DOWNLOAD=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1 npm_config_offline=true
}
