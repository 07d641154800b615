# Qwen Code (memory and suggestions would send requests of their own after each turn)
pin=@qwen-code/qwen-code@0.24.4
owns=.qwen

set_up() {
  mkdir -p .qwen
  cat > .qwen/settings.json <<END
{ "security": { "auth": { "selectedType": "openai" }, "folderTrust": { "enabled": true } },
  "model": { "name": "mock-1" }, "general": { "enableAutoUpdate": false },
  "privacy": { "usageStatisticsEnabled": false }, "ui": { "enableFollowupSuggestions": false },
  "memory": { "enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false },
  "tools": { "approvalMode": "default" }, "permissions": { "allow": ["Bash(sleep 20)", "Agent"] } }
END
  echo "{ \"$project\": \"TRUST_FOLDER\" }" > .qwen/trustedFolders.json
  wrapper '' "OPENAI_BASE_URL=$url/v1" "OPENAI_API_KEY=$key" OPENAI_MODEL=mock-1
}
