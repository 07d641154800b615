# Gemini
pin=@google/gemini-cli@0.72.0
oldest=0.41.0
owns=.gemini

set_up() {
  mkdir -p .gemini/policies
  cat > .gemini/settings.json <<END
{ "security": { "auth": { "selectedType": "gemini-api-key" } }, "model": { "name": "gemini-2.5-pro" },
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
  "privacy": { "usageStatisticsEnabled": false }, "telemetry": { "enabled": false } }
END
  cat > .gemini/policies/rig.toml <<END
[[rule]]
toolName = "run_shell_command"
commandPrefix = "sleep 20"
decision = "allow"
priority = 100
END
  echo "{ \"$project\": \"TRUST_FOLDER\" }" > .gemini/trustedFolders.json
  wrapper '' "GOOGLE_GEMINI_BASE_URL=$url" "GEMINI_API_KEY=$key"
}
