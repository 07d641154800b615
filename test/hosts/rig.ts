// Other machines for a test: whole installations, reached through a command or through a real sshd on loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { findProgram } from "../../src/system/programs.ts";
import { startFleet } from "../support/fleet.ts";

export const SSHD = findProgram("sshd", `${process.env.PATH}:/usr/sbin`);
const SSH = findProgram("ssh", process.env.PATH);

/** `here` is made last, and so is disposed of first: its links would start the others' daemons again. */
export function startFleets(count = 1) {
  const others = Array.from({ length: count }, () => startFleet());
  return [startFleet(), ...others];
}

const assignments = ({ env }) => Object.entries(env).map(([name, value]) => `${name}=${value}`);

/** Like `docker exec -i`: pipes and no terminal, and the other machine's own variables. */
export const prefixOf = (there) => ["env", ...assignments(there)];

export const addByCommand = (here, name, there) => here.ok(["host", "add", name, "--", ...prefixOf(there)]);

export async function hostOf(here, name) {
  return (await here.call("radar.host.list")).hosts.find((host) => host.name === name);
}

export const hostBecomes = (here, name, wanted) => expect.poll(() => hostOf(here, name)).toMatchObject(wanted);

/** A past conversation of Claude's, whose one reply cost $1.50 for each 100,000 tokens of `output`. */
export function writeConversation({ home }, prompt, output) {
  const folder = join(home, ".claude/projects/-work-shop");
  mkdirSync(folder, { recursive: true });
  const common = { timestamp: new Date(), cwd: "/work/shop" };
  const usage = { input_tokens: 0, output_tokens: output };
  const reply = {
    id: "m1",
    role: "assistant",
    model: "claude-sonnet-4-5",
    content: [{ type: "text", text: "Twelve." }],
    usage,
  };
  const records = [
    { ...common, type: "user", uuid: "1", parentUuid: null, message: { role: "user", content: prompt } },
    { ...common, type: "assistant", uuid: "2", parentUuid: "1", requestId: "r1", message: reply },
  ];
  writeFileSync(
    join(folder, "11111111-1111-4111-8111-111111111111.jsonl"),
    records.map((one) => `${JSON.stringify(one)}\n`).join(""),
  );
}

/** The network between two machines. Each of its connections is served by a real sshd. */
class Network {
  connections = 0;
  /** New connections are refused. */
  down = false;
  /** Bytes from the server are dropped. */
  deaf = false;
  #sockets = new Set();

  constructor(serve) {
    this.server = createServer((near) => {
      if (this.down) return near.destroy();
      this.connections++;
      const sshd = serve();
      this.#sockets.add(near);
      near.on("error", () => {}).pipe(sshd.stdin.on("error", () => {}));
      sshd.stdout.on("data", (bytes) => this.deaf || near.write(bytes)).on("end", () => near.end());
      near.on("close", () => {
        this.#sockets.delete(near);
        sshd.stdin.destroy();
        sshd.stdout.destroy();
      });
    });
  }

  cut() {
    this.down = true;
    for (const socket of this.#sockets) socket.destroy();
  }

  mend() {
    this.down = false;
    this.deaf = false;
  }
}

function makeKey(file) {
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file]);
  return readFileSync(`${file}.pub`, "utf8");
}

/** Makes `there` the SSH destination `devbox` of `here`, with keys and settings of their own and none of the user's. */
export async function startSshd(here, there) {
  const folder = join(there.home, "ssh");
  mkdirSync(folder);
  // Run as root, sshd wants the empty folder that its service would have made.
  if (process.getuid() === 0 && !existsSync("/run/sshd")) mkdirSync("/run/sshd", { mode: 0o755 });
  const file = (name) => join(folder, name);
  const [hostKey, userKey] = [makeKey(file("host")), makeKey(file("user"))];
  // The login shell has to find radar: sshd's own PATH does not.
  const variables = assignments(there).filter((one) => !one.startsWith("PATH="));
  const settings = [
    `HostKey ${file("host")}`,
    `AuthorizedKeysFile ${file("authorized_keys")}`,
    "StrictModes no",
    "UsePAM no",
    "PermitUserRC no",
    "PasswordAuthentication no",
    "KbdInteractiveAuthentication no",
    "AcceptEnv *",
    `SetEnv ${variables.join(" ")}`,
  ];
  writeFileSync(file("sshd_config"), `${settings.join("\n")}\n`);
  const network = new Network(() => spawn(SSHD, ["-i", "-f", file("sshd_config"), "-E", file("log")], { env: {} }));
  await once(network.server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    network.cut();
    network.server.close();
  });

  const config = [
    "Host devbox",
    "HostName 127.0.0.1",
    `Port ${network.server.address().port}`,
    `User ${userInfo().username}`,
    "HostKeyAlias devbox",
    `IdentityFile ${file("user")}`,
    "IdentitiesOnly yes",
    `UserKnownHostsFile ${file("known_hosts")}`,
    "GlobalKnownHostsFile /dev/null",
    "SendEnv SECRET",
  ];
  writeFileSync(file("ssh_config"), `${config.join("\n")}\n`);
  // ssh finds its settings by the password file, not by HOME.
  here.script("ssh", `exec ${SSH} -F ${file("ssh_config")} "$@"`);
  return Object.assign(network, {
    knownHosts: file("known_hosts"),
    trust: (key = hostKey) => writeFileSync(file("known_hosts"), `devbox ${key}`),
    authorise: () => writeFileSync(file("authorized_keys"), userKey),
    otherKey: userKey,
  });
}
