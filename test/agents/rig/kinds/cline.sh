# Cline (the file is what `cline auth -p openai-compatible` writes)
pin=cline@3.0.76
owns=.cline

set_up() {
  mkdir -p .cline/data/settings
  cat > .cline/data/settings/providers.json <<END
{ "version": 1, "lastUsedProvider": "openai-compatible", "modes": {}, "providers": { "openai-compatible": {
  "settings": { "provider": "openai-compatible", "apiKey": "$key", "model": "mock-1", "baseUrl": "$url/v1" },
  "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual" } } }
END
  # Tests run side by side, and each has a hub of its own.
  wrapper '--auto-approve false' CLINE_NO_AUTO_UPDATE=1 CLINE_TELEMETRY_DISABLED=1 CLINE_DISABLE_CLINE_PASS_NOTICE=1 \
    CLINE_HUB_PORT=$((10000 + ${url##*:} % 20000))
}
