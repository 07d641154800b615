import { requestId } from "../../../client/client.ts";
import { Daemon } from "../../../client/daemon.ts";
import { noSuch } from "../../../model/names.ts";
import type { Method, Params, Results } from "../../../protocol/methods.ts";
import type { Snapshot } from "../../../protocol/views.ts";
import { LOCAL } from "../model/names.ts";

/** Another machine's daemon, reached through this one's. Views stay here, and so does the environment. */
export class HostDaemon extends Daemon {
  override readonly host: string;
  override readonly scoped = true;
  private readonly cwd: string;

  /** `cwd`: the directory as the user gave it, which only that machine can resolve. */
  constructor(host: string, cwd = "~") {
    super();
    this.host = host.normalize("NFC");
    this.cwd = cwd;
  }

  override async call<M extends Method>(
    method: M,
    params: Params<M> | (() => Params<M>),
    id = requestId(),
  ): Promise<Results[M]> {
    const { host } = this;
    if (method === "radar.snapshot") return (await this.snapshot()) as Results[M];
    if (method === "radar.view.next") {
      await this.snapshot();
      return super.call(method, { host } as Params<M>, id);
    }
    if (host === LOCAL || method.startsWith("radar.view.")) return super.call(method, params, id);
    const wrapped = (): Params<"radar.host.call"> => {
      const given = typeof params === "function" ? params() : params;
      const { env: _env, caller: _caller, ...rest } = given as Record<string, unknown>;
      return { host, method, params: rest.cwd === undefined ? rest : { ...rest, cwd: this.cwd } };
    };
    return (await super.call("radar.host.call", wrapped, id)) as Results[M];
  }

  private async snapshot(): Promise<Snapshot> {
    const { host } = this;
    const whole = await super.call("radar.snapshot", {});
    const hosts = whole.sections.hosts ?? [];
    const names = hosts.map(({ name }) => name);
    if (host !== LOCAL && !names.includes(host)) throw noSuch("host", host, names, "radar host list");
    return {
      ...whole,
      agents: whole.agents.filter((agent) => agent.host === host),
      servers: host === LOCAL ? whole.servers : [],
      sections: { hosts: hosts.filter(({ name }) => name === host) },
    };
  }
}
