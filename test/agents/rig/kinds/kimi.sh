# Kimi Code
pin=@moonshot-ai/kimi-code@2.1.0
owns=.kimi-code

set_up() {
  mkdir -p .kimi-code/workspace-trust
  cat > .kimi-code/config.toml <<END
default_model = "mock-1"
default_permission_mode = "manual"
telemetry = false

[providers.mock]
type = "openai"
base_url = "$url/v1"
api_key = "$key"

[models.mock-1]
provider = "mock"
model = "mock-1"
max_context_size = 128000

[models.mock-2]
provider = "mock"
model = "mock-2"
max_context_size = 128000
END
  echo "{\"root\":\"$project\",\"trustedAt\":1}" \
    > ".kimi-code/workspace-trust/wd_${project##*/}_$(printf %s "$project" | sha256sum | cut -c1-12)"
  wrapper '' KIMI_CODE_NO_AUTO_UPDATE=1
}
