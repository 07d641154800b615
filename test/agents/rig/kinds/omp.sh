# omp
pin=@oh-my-pi/pi-coding-agent@18.2.3
beside=bun@1.5.0
owns=.omp

set_up() {
  mkdir -p .omp/agent
  cat > .omp/agent/models.yml <<END
providers:
  mock: { baseUrl: "$url/v1", api: openai-completions, apiKey: $key, models: [{ id: mock-1 }, { id: mock-2 }] }
END
  cat > .omp/agent/config.yml <<END
modelRoles: { default: mock/mock-1 }
startup: { checkUpdate: false, setupWizard: false }
tools: { approvalMode: always-ask }
bash: { patterns: [{ match: sleep 20, approval: allow }] }
END
  wrapper ''
}
