import { readFileSync } from "node:fs";
import type Database from "libsql";
import { attempt } from "../model/values.ts";

let driver: typeof Database | undefined;

/** SQLite's driver, loaded at its first use. */
export function loadDriver(): typeof Database {
  if (driver) return driver;
  // It has Node write a whole diagnostic report, for 10 ms, only to learn whether the C library is glibc.
  const isGlibc = attempt(() => readFileSync("/proc/self/maps", "utf8"))?.includes("/libc.so.6");
  const { report } = process;
  const { getReport } = report;
  if (isGlibc) report.getReport = () => ({ header: { glibcVersionRuntime: "2" } });
  try {
    driver = require("libsql") as typeof Database;
    return driver;
  } finally {
    report.getReport = getReport;
  }
}
