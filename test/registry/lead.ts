import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";

export function claimOf(pid) {
  const start_ticks = Number(readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ")[19]);
  return { boot_id: readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim(), pid, start_ticks };
}

/** Registers on an agent's behalf, and gives the means to publish for it. */
export async function register(fleet, fields) {
  const publisher = { source: "test", incarnation: randomUUID() };
  const { agent_id } = (await fleet.call("agent.register", { ...publisher, ...fields })).registration;
  let sequence = 0;
  return {
    id: agent_id,
    async publish(channel, snapshot, lease_ms) {
      const { writer } = await fleet.call("agent.acquire", { agent_id, channel, publisher });
      await fleet.call("agent.publish", {
        agent_id,
        channel,
        writer_handle: writer.handle,
        sequence: ++sequence,
        lease_ms,
        snapshot,
      });
    },
    setSession: (session) => fleet.call("agent.context", { agent_id, publisher, sequence: 1, context: { session } }),
  };
}

export async function registerFor(fleet, agent, fields = {}) {
  const { location, pid } = await agent.get();
  return register(fleet, { location, process: claimOf(pid), ...fields });
}
