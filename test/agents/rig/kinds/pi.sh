# Pi
pin=@earendil-works/pi-coding-agent@1.10.0
oldest=1.0.3
owns=.pi

set_up() {
  mkdir -p .pi/agent/extensions
  cp "$rig/pi-gate.ts" .pi/agent/extensions/
  cat > .pi/agent/models.json <<END
{ "providers": { "mock": { "baseUrl": "$url/v1", "api": "openai-completions", "apiKey": "$key",
  "models": [{ "id": "mock-1" }, { "id": "mock-2" }] } } }
END
  echo '{ "defaultProvider": "mock", "defaultModel": "mock-1", "enableInstallTelemetry": false }' > .pi/agent/settings.json
  echo "{ \"$project\": true }" > .pi/agent/trust.json
  wrapper '' PI_OFFLINE=1
}
