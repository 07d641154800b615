// Herdr's events, as cues to take a new snapshot.

import type { Socket } from "node:net";
import { Debouncer, systemClock } from "../../system/clock.ts";
import type { HerdrInstance } from "./connection.ts";

// Not `pane.updated`, which a spinning title sends all day. A pane's tokens are read afresh before they matter.
const TYPES = [
  ...["created", "renamed", "closed", "focused"].flatMap((what) => [`workspace.${what}`, `tab.${what}`]),
  ...["created", "closed", "focused", "moved", "exited", "agent_detected"].map((what) => `pane.${what}`),
];
/** However many events come, such as the hundreds that a new subscription replays, no more than a cue this often. */
const CUE_EVERY_MS = 100;

export class Events {
  private stream: { birth: string; connection: Socket | null } | null = null;
  private cuedAt = 0;
  private readonly cueing = new Debouncer(systemClock, 0, () => {
    this.cuedAt = Date.now();
    this.onCue();
  });

  constructor(private readonly onCue: () => void) {}

  /** Subscribes if need be. Where that fails the sweeps still see everything, and the next one tries again. */
  follow(herdr: HerdrInstance): void {
    if (this.stream?.birth === herdr.birth) return;
    this.close();
    const stream: Events["stream"] = { birth: herdr.birth, connection: null };
    this.stream = stream;
    const ended = (): void => {
      if (this.stream !== stream) return;
      this.stream = null;
      if (stream.connection) this.cue();
    };
    const started = (connection: Socket): void => {
      if (this.stream !== stream) return void connection.destroy();
      stream.connection = connection.once("close", ended);
      // For whatever happened between the snapshot and now.
      this.cue();
    };
    herdr.subscribe(TYPES, () => this.cue()).then(started, ended);
  }

  close(): void {
    this.stream?.connection?.destroy();
    this.stream = null;
  }

  private cue(): void {
    const wait = Math.min(CUE_EVERY_MS, this.cuedAt + CUE_EVERY_MS - Date.now());
    this.cueing.soon(Math.max(0, wait));
  }
}
