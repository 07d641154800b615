export const script = [
  ["tool spawn_agent claude --name helper", 0, "result"],
  ["tool prompt_agent helper hello", 0, "result"],
  ["tool wait_agent helper", 0, "result"],
  ["tool list_agents", 0, "result"],
  ["tool read_agent helper", 0, "result"],
  ["tool interrupt_agent helper", 0, "result"],
  ["agent grant helper --all", 0, "grant"],
  ["agent grant helper", 2, "error"],
  ["agent revoke helper", 0, "grant"],
  ["tool stop_agent helper", 0, "result"],
  ["agent forget helper", 0, "agent"],
  ["tool list_trajectories", 0, "result"],
  ["tool harness_list", 0, "result"],
  ...["harness_describe", "harness_logs", "harness_start", "harness_stop", "harness_restart", "get_trajectory"].map(
    (tool) => [`tool ${tool} nobody`, 1, "error"],
  ),
];

export const streams = ["mcp"];
