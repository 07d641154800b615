// Reading a TOML file in which any fault refuses the whole, because half of it could do the wrong thing.

import { parse, TomlError } from "smol-toml";
import { RadarError } from "../model/errors.ts";
import { suggestion } from "../model/names.ts";
import { isTable } from "../model/values.ts";

const MAX_CHARACTERS = 256 * 1024;
const MAX_DURATION_MS = 7 * 86_400_000;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

type Fail = (problem: string) => never;

/** One table, whose keys may be in any letter case. */
export class StrictTable {
  private readonly values = new Map<string, unknown>();
  private readonly where: string;
  readonly fail: Fail;

  private constructor(value: unknown, known: readonly string[], where: string, fail: Fail) {
    this.where = where;
    this.fail = fail;
    if (!isTable(value)) fail(`${where.slice(0, -1)} must be a table.`);
    for (const [given, inner] of Object.entries(value)) {
      const key = given.toLowerCase();
      if (!known.includes(key))
        fail(
          `${where}${given.slice(0, 80)} is not a key here.${suggestion(key, known) || ` The keys are: ${known.join(", ")}.`}`,
        );
      if (this.values.has(key)) fail(`${where}${key} is set twice, in different letter cases. Keep one.`);
      this.values.set(key, inner);
    }
  }

  /** Every fault is thrown with this `code`, and names the file. */
  static parse(text: string, file: string, code: string, known: readonly string[]): StrictTable {
    const fail: Fail = (problem) => {
      throw new RadarError(code, `${file}: ${problem}`);
    };
    if (text.length > MAX_CHARACTERS) fail("it is over 256 KiB.");
    if (text.includes("\0")) fail("it is not UTF-8 text. Save it as UTF-8.");
    try {
      return new StrictTable(parse(text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n")), known, "", fail);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      return fail(`line ${error.line}, column ${error.column}: ${error.message.split("\n")[0]}`);
    }
  }

  refuse(key: string, why: string): never {
    return this.fail(`${this.where}${key} ${why}`);
  }

  value(key: string): unknown {
    return this.values.get(key);
  }

  /** One value stands for a list of one. */
  list(key: string, most: number): unknown[] {
    const items = [this.value(key) ?? []].flat();
    return items.length > most ? this.refuse(key, `has more than ${most} entries.`) : items;
  }

  table(label: string, value: unknown, known: readonly string[]): StrictTable {
    return new StrictTable(value, known, `${this.where}${label}.`, this.fail);
  }

  checkText(key: string, value: unknown, most = 4096): string {
    if (typeof value !== "string" || value.trim() === "") this.refuse(key, "must be text in quotes, and not blank.");
    if (/[^\P{Cc}\t\n]/u.test(value)) this.refuse(key, "holds a control character. Remove it.");
    return value.length > most ? this.refuse(key, `is over its limit of ${most} characters.`) : value;
  }

  text(key: string, most?: number): string | null {
    return this.values.has(key) ? this.checkText(key, this.value(key), most).trim() : null;
  }

  texts(key: string): string[] {
    return this.list(key, 256).map((item) => this.checkText(key, item));
  }

  /** Patterns of paths, from the top of the repository. */
  patterns(key: string): string[] {
    const patterns = this.texts(key);
    const outside = patterns.find((pattern) => /(^|\/)\.\.(\/|$)|^(~|!|\/\/)|^\.?\/?$/.test(pattern));
    if (outside !== undefined)
      this.refuse(key, `has ${JSON.stringify(outside)}. Name paths inside the repository, without .. ~ or !.`);
    return patterns;
  }

  integer(key: string, most: number): number | null {
    const value = this.value(key) ?? null;
    if (value === null || (typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= most))
      return value;
    return this.refuse(key, `must be a whole number from 1 to ${most}.`);
  }

  /** In milliseconds, from a number of seconds or from text such as `"1m30s"`. */
  duration(key: string): number | null {
    const value = this.value(key);
    if (value === undefined) return null;
    const words = (typeof value === "number" ? `${value}s` : typeof value === "string" ? value : "")
      .toLowerCase()
      .replaceAll(" ", "");
    const parts = [...words.slice(0, 64).matchAll(/(\d+(?:\.\d+)?)(ms|[smhd])/gy)];
    const ms = parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
    if (parts.map(([part]) => part).join("") === words && ms >= 1 && ms <= MAX_DURATION_MS) return Math.round(ms);
    return this.refuse(
      key,
      'must be a number of seconds, or a time such as "90s", "10m" or "1h30m": above zero, and at most 7 days.',
    );
  }
}
