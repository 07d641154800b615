# Kilo
pin=@kilocode/cli@7.7.7
owns=.config/kilo

set_up() {
  mkdir -p .config/kilo
  cat > .config/kilo/kilo.json <<END
{ "model": "mock/mock-1", "enabled_providers": ["mock"], "autoupdate": false, "share": "disabled",
  "permission": { "edit": "ask", "bash": { "*": "ask", "sleep 20": "allow" } },
  "provider": { "mock": { "npm": "@ai-sdk/openai-compatible", "name": "Mock",
    "options": { "baseURL": "$url/v1", "apiKey": "$key" }, "models": { "mock-1": {}, "mock-2": {} } } } }
END
  wrapper '' KILO_DISABLE_AUTOUPDATE=1 KILO_DISABLE_MODELS_FETCH=1 KILO_DISABLE_LSP_DOWNLOAD=1 \
    KILO_DISABLE_DEFAULT_PLUGINS=1 KILO_TELEMETRY_LEVEL=off npm_config_offline=true
}
