/** A PID alone is reused. With the boot and the start time it names one process for good. */
export interface Birth {
  bootId: string;
  pid: number;
  startTicks: number;
}

export function sameBirth(a: Birth | null | undefined, b: Birth | null | undefined): boolean {
  return !!a && !!b && a.pid === b.pid && a.startTicks === b.startTicks && a.bootId === b.bootId;
}

export interface ProcessInfo {
  birth: Birth;
  parent: number;
  /** Its process group is the one that its terminal gives input to. */
  foreground: boolean;
  /** Identifies its controlling terminal. */
  terminal: string;
  state: "running" | "sleeping" | "stopped";
  startedAt: number;
  /** CPU time used so far. */
  cpuMs: number;
}
