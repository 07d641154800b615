// How a kind tells of its subscription's quota.
import type { QuotaReading } from "../model/quota.ts";
import type { Env } from "../system/paths.ts";

/**
 * The folder, beside the assets, in which an agent keeps its latest figures. `SESSION.KIND` holds its home folder on
 * the first line and JSON on the second.
 */
export const STATUS_FOLDER = "status";

export interface QuotaSource {
  /** The folder that stands for an account. */
  home(env: Env): string;
  load(): Promise<{ reader: QuotaReader }>;
}

export interface QuotaReader {
  /** Decodes a file of the status folder. `before` is what the same conversation had there last, if that is known. */
  inStatus?(status: unknown, writtenAt: number, before: unknown): QuotaReading;
  /** For a kind that keeps them in its transcripts. */
  saved?: {
    /** The last reading of each scope in one transcript. */
    inFile(path: string): QuotaReading[];
    /** The few transcripts written last, and after this time. */
    newest(env: Env, since: number): Promise<string[]>;
  };
}
