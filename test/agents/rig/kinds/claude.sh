# Claude Code (it remembers an accepted key by its last 20 characters)
pin=@anthropic-ai/claude-code@2.1.358
oldest=2.1.288
owns=.claude.json

set_up() {
  mkdir -p .claude .tmp
  cat > .claude.json <<END
{ "hasCompletedOnboarding": true, "theme": "dark",
  "hasSeenAutoDefaultNudge": true, "hasResetAutoModeOptInForDefaultOffer": true,
  "customApiKeyResponses": { "approved": ["${key: -20}"], "rejected": [] },
  "projects": { "$project": { "hasTrustDialogAccepted": true, "hasCompletedProjectOnboarding": true } } }
END
  echo '{ "permissions": { "defaultMode": "default", "allow": ["Bash(sleep 20)"] } }' > .claude/settings.json
  wrapper '' "ANTHROPIC_BASE_URL=$url" "ANTHROPIC_API_KEY=$key" "CLAUDE_CODE_TMPDIR=$home/.tmp" \
    DISABLE_AUTOUPDATER=1 CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
}
