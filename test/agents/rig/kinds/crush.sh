# Crush (its data would go into the project; `init` answers its offer to write AGENTS.md)
pin=crush=0.46.1
from=conda-forge
owns=.config/crush

set_up() {
  mkdir -p .config/crush .crush
  cat > .config/crush/crush.json <<END
{ "options": { "data_directory": "$home/.crush", "disable_provider_auto_update": true,
    "disable_default_providers": true, "disable_metrics": true },
  "models": { "large": { "provider": "mock", "model": "mock-1" }, "small": { "provider": "mock", "model": "mock-1" } },
  "providers": { "mock": { "name": "Mock", "type": "openai-compat", "base_url": "$url/v1", "api_key": "$key", "models": [
    { "id": "mock-1", "name": "mock-1", "context_window": 128000, "default_max_tokens": 4096 },
    { "id": "mock-2", "name": "mock-2", "context_window": 128000, "default_max_tokens": 4096 }] } } }
END
  touch .crush/init
  wrapper ''
}
