// What git says of a checkout's changes, one file at a time: against the base, or against the last review.
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { type ChangedFile, MAX_PATCH_BYTES, mostFiles } from "../../../../model/diff.ts";
import { hash } from "../../../../system/digest.ts";
import { COMPARE, changesBetween, fitPatch } from "../../../../system/git/compare.ts";
import { Git } from "../../../../system/git/git.ts";
import type { FilePatch, ReviewFile } from "../../model/review.ts";
import type { Survey } from "../survey.ts";
import { PatchReader, rawEntries } from "./patch-reader.ts";
import type { Reviewed, ReviewRecord } from "./records.ts";

const MAX_FILES = mostFiles(MAX_PATCH_BYTES);
const MAX_READ_BYTES = 32 << 20;
const SUBMODULE = "160000";

type Entry = ChangedFile & Pick<Reviewed, "version" | "before" | "after">;
interface Listing {
  /** The tree that the checkout is compared with. */
  start: string;
  files: readonly ChangedFile[];
}

const isAbsent = (object: string): boolean => /^0*$/.test(object);

/** Both last as long as their survey. */
const entriesBySurvey = new WeakMap<Survey, Map<string, Entry>>();
const sinceBySurvey = new WeakMap<Survey, Listing & { revision: number }>();

export class Comparison {
  private readonly git: Git;

  constructor(
    readonly survey: Survey,
    private readonly record: ReviewRecord,
    private readonly objects: string,
  ) {
    // The folder is made by the first review, since only a review's record has it removed again.
    const saved = existsSync(objects) ? { folder: objects } : null;
    this.git = survey.scratch.over(Git.at(survey.directory), survey.common, [saved]);
  }

  /** The files that differ from the base, by path. */
  async entries(): Promise<Map<string, Entry>> {
    const { survey } = this;
    const known = entriesBySurvey.get(survey);
    if (known) return known;
    const raws = new Map(rawEntries(await this.git.fields([...COMPARE, "--raw", "-z", survey.from, survey.commit])));
    const skipped = new Set(survey.skipped);
    const entries = new Map<string, Entry>();
    for (const file of survey.files.slice(0, MAX_FILES)) {
      const raw = raws.get(file.path) ?? "";
      const [, mode = "", before = "", object = ""] = raw.split(" ");
      const unread = skipped.has(file.path) && (await lstat(join(survey.directory, file.path)).catch(() => null));
      const version = hash(`${raw} ${file.old_path} ${unread && `${unread.size} ${unread.ctimeMs}`}`, 16);
      entries.set(file.path, { ...file, version, before, after: raw ? { mode, object } : null });
    }
    entriesBySurvey.set(survey, entries);
    return entries;
  }

  /** The reviews that still have a meaning: a file's is void once its base has changed, as after a merge. */
  async reviewed(): Promise<Reviewed[]> {
    const entries = await this.entries();
    return this.record.files.filter(
      ({ path, from, before }) => from === this.survey.from || entries.get(path)?.before === before,
    );
  }

  /** The base, with each reviewed file as it then was. One whose content has gone stays as in the base, and so shows whole. */
  private async sinceReview(): Promise<Listing> {
    const { survey, git, record } = this;
    const known = sinceBySurvey.get(survey);
    if (known?.revision === record.revision) return known;
    const [entries, reviewed] = [await this.entries(), await this.reviewed()];
    const input = reviewed.map(({ after }) => `${after?.object ?? ""}\n`).join("");
    const found = (await git.text(["cat-file", "--batch-check"], { input })).split("\n");
    const changes = reviewed.flatMap(({ path, old_path, after }, index) => {
      if (!after || (found[index]?.endsWith(" missing") && !isAbsent(after.object) && after.mode !== SUBMODULE))
        return [];
      const moved = old_path === null || entries.has(old_path) ? "" : `0 ${after.object}\t${old_path}\0`;
      return `${moved}${after.mode} ${after.object}\t${path}\0`;
    });
    const indexed = git.with({ GIT_INDEX_FILE: join(survey.scratch.folder, "review-index") });
    await indexed.run(["read-tree", survey.from]);
    await indexed.run(["update-index", "-z", "--index-info"], { input: changes.join("") });
    const start = await indexed.text(["write-tree"]);
    const files = await changesBetween(git, start, survey.commit);
    const listed = new Set(files.map(({ path }) => path));
    const versions = new Map(reviewed.map(({ path, version }) => [path, version]));
    for (const path of survey.skipped) {
      const entry = entries.get(path);
      if (entry && !listed.has(path) && versions.get(path) !== entry.version) files.push(entry);
    }
    sinceBySurvey.set(survey, { start, files, revision: record.revision });
    return { start, files };
  }

  private async listing(since: boolean): Promise<Listing> {
    return since ? this.sinceReview() : { start: this.survey.from, files: this.survey.files };
  }

  /** A file that is as in the base again has one too. */
  async versionOf(path: string): Promise<string> {
    return (await this.entries()).get(path)?.version ?? "base";
  }

  async files(since: boolean): Promise<{ files: ReviewFile[]; unlisted: number }> {
    const reviewed = new Map((await this.reviewed()).map((one) => [one.path, one]));
    const all = (await this.listing(since)).files;
    const files: ReviewFile[] = [];
    for (const { path, old_path, change, added, removed } of all.slice(0, MAX_FILES)) {
      const [version, last] = [await this.versionOf(path), reviewed.get(path)];
      const updated = !!last && last.version !== version;
      files.push({ path, old_path, change, added, removed, version, viewed: !!last?.viewed && !updated, updated });
    }
    return { files, unlisted: all.length - files.length };
  }

  /** Gives `use` each file's part of the patch. True if the last was cut short. */
  async eachPart(
    since: boolean,
    paths: readonly string[],
    use: (path: string, part: string) => void,
  ): Promise<boolean> {
    const { start } = await this.listing(since);
    // A name that is not UTF-8 cannot be given back to git.
    const only = paths.some((path) => path.includes("\ufffd")) ? [] : paths.map((path) => `:(top,literal)${path}`);
    const args = [...COMPARE, "--raw", "-z", "--patch", start, this.survey.commit, "--", ...only];
    const reader = new PatchReader(use);
    const { cut } = await this.git.run(args, { maxBytes: MAX_READ_BYTES, onData: (chunk) => reader.push(chunk) });
    reader.end();
    return cut;
  }

  async patch(path: string, since: boolean): Promise<FilePatch> {
    const old_path = (await this.listing(since)).files.find((file) => file.path === path)?.old_path;
    let whole = "";
    const cut = await this.eachPart(since, old_path ? [path, old_path] : [path], (one, part) => {
      if (one === path) whole ||= part.slice(0, MAX_PATCH_BYTES + 1);
    });
    const patch = fitPatch(whole, MAX_PATCH_BYTES);
    return { path, version: await this.versionOf(path), patch, truncated: cut || patch !== whole };
  }

  /** Of the file as it is, or as it was in the base. None if there is no such file. */
  async lines(path: string, side: "old" | "new"): Promise<string[]> {
    const entry = (await this.entries()).get(path);
    const object = (side === "old" ? entry?.before : entry?.after?.object) || `${this.survey.commit}:${path}`;
    const { status, stdout } = await this.git.try(["cat-file", "blob", object], { maxBytes: MAX_READ_BYTES });
    return status === 0 ? stdout.toString().split("\n") : [];
  }

  /** Saves these files' content where the repository lacks it, and gives the records of their review. */
  async keep(paths: readonly string[], viewed: boolean): Promise<Reviewed[]> {
    const { git, survey, objects } = this;
    const all = await this.entries();
    const entries = paths.flatMap((path) => all.get(path) ?? []);
    const input = entries
      .flatMap(({ after }) => (after && after.mode !== SUBMODULE && !isAbsent(after.object) ? `${after.object}\n` : []))
      .join("");
    if (input && survey.uncommitted > 0) {
      const pack = await git.run(["pack-objects", "--quiet", "--local", "--window=0", "--stdout"], {
        input,
        maxBytes: MAX_READ_BYTES,
      });
      mkdirSync(objects, { recursive: true, mode: 0o700 });
      const store = git.with({ GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined });
      if (!pack.cut) await store.run(["unpack-objects", "-q"], { input: pack.stdout });
    }
    const { from } = survey;
    return entries.map(({ path, old_path, version, before, after }) => ({
      ...{ path, old_path, version, viewed },
      ...{ from, before, after },
    }));
  }

  /** Deletes the saved content that none of these needs. */
  prune(kept: readonly Reviewed[]): void {
    if (!existsSync(this.objects)) return;
    const needed = new Set(kept.map(({ after }) => after?.object));
    for (const name of readdirSync(this.objects, { recursive: true, encoding: "utf8" }))
      if (name.includes("/") && !needed.has(name.replace("/", ""))) rmSync(join(this.objects, name), { force: true });
  }
}
