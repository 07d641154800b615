// Keeps asking the daemon for what the dashboard wants, and stops when it no longer does.
import type { Client } from "../../client/client.ts";
import { messageOf } from "../../model/errors.ts";
import type { Dashboard, Want } from "../state.ts";

const RETRY_MS = 1000;

export class Poller {
  private readonly running = new Map<string, { timer?: NodeJS.Timeout }>();
  private client: Client | null = null;

  constructor(private readonly apply: (change: (state: Dashboard) => Dashboard) => void) {}

  follow(client: Client | null, wants: readonly Want[]): void {
    const keys = new Set(wants.map(({ key }) => key));
    for (const [key, { timer }] of this.running) {
      if (keys.has(key) && client === this.client) continue;
      clearTimeout(timer);
      this.running.delete(key);
    }
    this.client = client;
    for (const want of wants) if (client && !this.running.has(want.key)) this.start(client, want);
  }

  private start(client: Client, want: Want): void {
    const poll: { timer?: NodeJS.Timeout } = {};
    this.running.set(want.key, poll);
    let last = "";
    const ask = async (more?: object): Promise<void> => {
      const result: { answer?: never; failure?: string } = await client
        .call(want.method, { ...want.params, ...more } as never)
        .then(
          (answer) => ({ answer: answer as never }),
          (error) => ({ failure: messageOf(error) }),
        );
      if (this.running.get(want.key) !== poll) return;
      const { answer } = result;
      const json = JSON.stringify(result);
      if (json !== last) {
        this.apply((state) => {
          const next = { ...state, answers: new Map(state.answers).set(want.key, result) };
          return answer && want.keep ? want.keep(next, answer) : next;
        });
      }
      last = json;
      const waitMs = answer ? want.everyMs : Math.max(RETRY_MS, want.everyMs);
      if (Number.isFinite(waitMs)) poll.timer = setTimeout(ask, waitMs, answer && want.follow?.(answer));
    };
    if (want.afterMs > 0) poll.timer = setTimeout(ask, want.afterMs);
    else void ask();
  }
}
