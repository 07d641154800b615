import type { Client } from "../../../client/client.ts";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import type { Params } from "../../../protocol/methods.ts";
import type { ChannelName, Publisher } from "../model/types.ts";

export type Topic = ChannelName | "context";

export interface Signature {
  agent_id: string;
  publisher: Publisher;
}

/** The writing end of one channel, or of the session context: its latest value, its handle and its sequence. */
export class ChannelWriter {
  /** `rejected` lasts until the next value, and `fenced` for good. */
  status: "pending" | "published" | "rejected" | "fenced" = "pending";
  private latest = { value: {}, observed_at: "" };
  private handle: string | undefined;
  private sequence = 0;
  private opening: Params<"agent.context"> | undefined;

  constructor(
    private readonly topic: Topic,
    private readonly leaseMs: number,
  ) {}

  set(value: object): void {
    if (this.status === "fenced") return;
    this.latest = { value, observed_at: new Date().toISOString() };
    this.status = "pending";
  }

  /** Its lease is to be renewed. */
  markDue(): void {
    if (this.status === "published") this.status = "pending";
  }

  /** The daemon no longer knows the registration that it wrote to. */
  forget(): void {
    this.handle = undefined;
    this.opening = undefined;
    this.markDue();
  }

  /** Returns the daemon's objection, if it has one. A fault that may pass is thrown, and leaves the value pending. */
  async send(client: Client, signature: Signature): Promise<RadarError | null> {
    const sent = this.latest;
    try {
      if (this.topic === "context") await this.sendContext(client, signature);
      else await this.sendValue(client, signature, this.topic);
      if (this.latest === sent) this.status = "published";
      return null;
    } catch (error) {
      const code = codeOf(error) ?? "";
      if (!["refused", "bad_params", "too_large"].includes(code)) throw error;
      this.opening = undefined;
      if (code === "refused" && !(await this.stillHolds(client, signature))) {
        this.status = "fenced";
        return new RadarError("fenced", `The ${this.topic} channel is no longer this publisher's: ${messageOf(error)}`);
      }
      if (this.latest === sent) this.status = "rejected";
      return new RadarError("rejected", `The ${this.topic} value was not accepted: ${messageOf(error)}`);
    }
  }

  /** The context cannot be retired: its lease runs out. */
  async retire(client: Client, { agent_id }: Signature): Promise<void> {
    if (this.topic === "context" || this.status === "fenced" || !this.handle) return;
    await client.call("agent.retire", { agent_id, channel: this.topic, writer_handle: this.handle });
  }

  private lease(): { sequence: number; lease_ms: number } {
    return { sequence: ++this.sequence, lease_ms: this.leaseMs };
  }

  private async sendValue(client: Client, signature: Signature, channel: ChannelName): Promise<void> {
    const { value, observed_at } = this.latest;
    this.handle ??= (await client.call("agent.acquire", { ...signature, channel })).writer.handle;
    const address = { agent_id: signature.agent_id, channel, writer_handle: this.handle };
    await client.call("agent.publish", { ...address, ...this.lease(), observed_at, snapshot: value });
  }

  private async sendContext(client: Client, signature: Signature): Promise<void> {
    const { value, observed_at } = this.latest;
    const request = { ...signature, observed_at, context: value as { session: string | null } };
    if (!this.handle) {
      // Only the first reply gives the handle. If it was lost, only the very same request gets it again.
      const replayed = this.opening !== undefined;
      this.opening ??= { ...request, ...this.lease() };
      this.handle = (await client.call("agent.context", this.opening)).writer.handle;
      if (!replayed) return;
    }
    await client.call("agent.context", { ...request, ...this.lease(), writer_handle: this.handle });
  }

  /** The protocol refuses a fenced writer and another channel's field with the same code. */
  private async stillHolds(client: Client, { agent_id, publisher }: Signature): Promise<boolean> {
    if (this.topic === "context") return false;
    const writer = (await client.call("agent.get", { agent_id })).agent[this.topic]?.writer;
    return writer?.incarnation === publisher.incarnation && !writer.retired_at;
  }
}
