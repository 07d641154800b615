# Codex
pin=@openai/codex@0.177.3
oldest=0.156.0
owns=.codex

set_up() {
  mkdir -p .codex
  cat > .codex/config.toml <<END
model = "mock-1"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
default_mode_request_user_input = true

[model_providers.mock]
name = "mock"
base_url = "$url/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"

[projects."$project"]
trust_level = "trusted"
END
  wrapper '--no-daemon' "MOCK_API_KEY=$key"
}
