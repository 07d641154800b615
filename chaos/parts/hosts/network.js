// A cable from the campaign's network namespace to a second one, with an sshd at its far end.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readProc } from "../../../bench/rig/processes.js";
import { enterOwnNetwork, findPrograms } from "../../network.js";

const PACKAGES = {
  nft: "nftables",
  wirefilter: "vde-wirefilter",
  vde_plug: "vdeplug",
  dpipe: "vdeplug",
  sshd: "openssh-server",
  ssh: "openssh-client",
  "ssh-keygen": "openssh-client",
  nsenter: "util-linux",
  ip: "iproute2",
};
/** Reserved for documentation, and known only to the two namespaces. */
const [NEAR, FAR] = ["192.0.2.1", "192.0.2.2"];
const PORT = 2222;
const START_MS = 30_000;

const lines = (...all) => `${all.join("\n")}\n`;

export class Network {
  #programs = findPrograms("hosts", PACKAGES);
  #far;

  constructor(far) {
    this.#far = far;
  }

  /** `bin` gets an `ssh` that knows the destination `far`, and nothing of the user's. */
  async lay(bin) {
    const { dpipe, vde_plug, wirefilter, nsenter, ip } = this.#programs;
    enterOwnNetwork("hosts");
    const filter = [wirefilter, "-M", this.#file("wire")];
    this.#start(dpipe, [vde_plug, "tap://near", "=", ...filter, "=", vde_plug, "tap://far"]);
    const { pid } = this.#startSshd(bin);
    await this.#until("The cable", () => /^(?=.* near:)(?=.* far:)/s.test(readProc("self/net/dev")));
    await this.#until("sshd", () => this.#log.includes("Server listening"));
    const [here, there] = [[ip], [nsenter, "--target", `${pid}`, "--net", ip]];
    const run = ([program, ...args], ...commands) =>
      execFileSync(program, [...args, "-batch", "-"], { input: lines(...commands) });
    run(here, `link set far netns ${pid}`, `address add ${NEAR}/24 dev near`, "link set near up");
    run(there, `address add ${FAR}/24 dev far`, "link set far up", "link set lo up");
  }

  /** A setting of wirefilter's, such as `delay 200+50` or `loss 20`. */
  async shape(setting) {
    const socket = createConnection(this.#file("wire")).setEncoding("utf8");
    await once(socket, "data");
    socket.write(`${setting}\n`);
    const [reply] = await once(socket, "data");
    socket.destroy();
    if (!reply.includes("1000 Success")) throw new Error(`wirefilter refused "${setting}": ${reply}`);
  }

  /** What becomes of the packets that arrive and leave. With neither, all pass. */
  filter({ arriving = "accept", leaving = "accept" } = {}) {
    const chain = (hook, rule) => `chain ${hook} { type filter hook ${hook} priority 0; ${rule}; }`;
    const rules = [chain("input", `iifname "near" ${arriving}`), chain("output", `oifname "near" ${leaving}`)];
    const input = lines("table ip chaos", "delete table ip chaos", "table ip chaos {", ...rules, "}");
    execFileSync(this.#programs.nft, ["-f", "-"], { input });
  }

  get logins() {
    return this.#log.split("Accepted publickey").length - 1;
  }

  get #log() {
    return existsSync(this.#file("log")) ? readFileSync(this.#file("log"), "utf8") : "";
  }

  #file(name) {
    return join(this.#far.home, name);
  }

  #start(program, args) {
    const child = spawn(program, args, { env: { PATH: process.env.PATH }, stdio: ["ignore", "ignore", "pipe"] });
    child.stderr.on(
      "data",
      (said) => existsSync(this.#far.home) && writeFileSync(this.#file("log"), said, { flag: "a" }),
    );
    return child;
  }

  async #until(what, holds) {
    for (const deadline = Date.now() + START_MS; !holds(); await sleep(50))
      if (Date.now() > deadline) throw new Error(`${what} did not start. Is /dev/net/tun open to you? ${this.#log}`);
  }

  #startSshd(bin) {
    const { sshd, ssh, "ssh-keygen": keygen } = this.#programs;
    const write = (name, ...all) => writeFileSync(this.#file(name), lines(...all)) ?? this.#file(name);
    const [hostKey, userKey] = [this.#file("host-key"), this.#file("user-key")];
    for (const key of [hostKey, userKey]) execFileSync(keygen, ["-q", "-t", "ed25519", "-N", "", "-f", key]);
    const variables = Object.entries(this.#far.env).map((pair) => pair.join("="));
    const server = write(
      "sshd_config",
      ...[`Port ${PORT}`, "AddressFamily inet", `HostKey ${hostKey}`, `AuthorizedKeysFile ${userKey}.pub`],
      ...["StrictModes no", "UsePAM no", "PermitUserRC no", "PidFile none", "AuthenticationMethods publickey"],
      `SetEnv ${variables.join(" ")}`,
    );
    const known = write("known_hosts", `far ${readFileSync(`${hostKey}.pub`, "utf8")}`);
    const client = write(
      "ssh_config",
      ...[`HostName ${FAR}`, `Port ${PORT}`, "User chaos", "HostKeyAlias far", `IdentityFile ${userKey}`],
      ...["IdentitiesOnly yes", `UserKnownHostsFile ${known}`, "GlobalKnownHostsFile /dev/null"],
    );
    writeFileSync(join(bin, "ssh"), lines("#!/bin/sh", `exec ${ssh} -F ${client} "$@"`), { mode: 0o755 });
    // Only one user is mapped here, and sshd as root needs two. So the far side has one ordinary account of its own.
    const accounts = write("passwd", `chaos:x:1000:1000::${this.#far.home}:/bin/sh`);
    const asUser = 'mount --bind "$0" /etc/passwd && exec unshare --map-user=1000 --map-group=1000 "$@"';
    return this.#start("unshare", ["--net", "--mount", "sh", "-c", asUser, accounts, sshd, "-D", "-e", "-f", server]);
  }
}
