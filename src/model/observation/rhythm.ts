// Tells a spinner that only turns from anything else that an agent may draw, without reading its screen.

/** All that a process has written since it started, to its terminal or anywhere else. */
export interface Written {
  writes: number;
  bytes: number;
}

const MAX_KNOWN = 32;

/**
 * A spinner repeats the same few writes. Once looks have shown that writes of some mean size between two beats
 * changed nothing that matters, the same again needs no look. A dialog, a new line, a pause and an end all differ, even
 * while the spinner goes on. Writes that go elsewhere only cost a look.
 */
export class Rhythm {
  private readonly known = new Set<number>();
  private last: Written | null = null;
  private recent: (number | null)[] = [];
  private scene: number | null = null;

  /**
   * Called at each beat. The caller must look whenever the answer is no. `scene` changes when a look finds news, and
   * is null while the agent is not simply at work.
   */
  repeats(written: Written | null, scene: number | null): boolean {
    const { last, known } = this;
    if (scene === null || scene !== this.scene) {
      known.clear();
      this.recent = [];
    }
    const wrote = written && last && written.bytes > last.bytes;
    // The mean size, since timers drift and a beat holds a frame more or less.
    const step = wrote ? (written.bytes - last.bytes) / (written.writes - last.writes) : null;
    // Anything new gets two looks before it is trusted: at the first, the multiplexer may not have read it yet.
    const [previous = null, proven] = this.recent;
    if (proven && known.size < MAX_KNOWN) known.add(proven);
    this.last = written;
    this.scene = scene;
    this.recent = [step, previous];
    return step !== null && previous !== null && known.has(step) && known.has(previous);
  }
}
