// A home in which Radar sees no server, setting or program of the user's, for the tests, the benchmark and the campaign.
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";

export class ScratchHome {
  constructor(purpose) {
    // Not the user's TMPDIR: socket paths must stay short.
    const home = realpathSync(mkdtempSync(`/tmp/radar-${purpose}-`));
    this.home = home;
    this.project = join(home, "project");
    this.bin = join(home, "bin");
    this.env = {
      HOME: home,
      XDG_RUNTIME_DIR: join(home, "run"),
      TMUX_TMPDIR: home,
      SCRIPTED_DIR: join(home, "scripted"),
      PATH: `${this.bin}:/usr/bin:/bin`,
      SHELL: "/bin/sh",
      LANG: "C.UTF-8",
      TERM: "xterm-256color",
    };
  }

  /** Makes its folders, and puts Node and `programs` on its PATH. */
  furnish(configFolder, programs) {
    const { project, bin, env } = this;
    for (const folder of [project, bin, configFolder, env.XDG_RUNTIME_DIR, env.SCRIPTED_DIR])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const [name, target] of Object.entries({ node: process.execPath, ...programs }))
      symlinkSync(target, join(bin, name));
  }
}
