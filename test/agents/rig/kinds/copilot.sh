# Copilot CLI
pin=@github/copilot@1.0.102
owns=.copilot

set_up() {
  mkdir -p .copilot
  echo "{ \"trustedFolders\": [\"$project\"], \"appTipShown\": true }" > .copilot/config.json
  wrapper '' COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false COPILOT_MODEL=mock-1 \
    "COPILOT_PROVIDER_BASE_URL=$url/v1" "COPILOT_PROVIDER_API_KEY=$key" \
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS=128000 COPILOT_PROVIDER_MAX_OUTPUT_TOKENS=4096
}
