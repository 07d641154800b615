import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./dependencies.js";
import { importProblems } from "./import-rules.js";

const src = join(root, "src");
const files = readdirSync(src, { recursive: true }).filter((name) => /\.tsx?$/.test(name));
const problems = importProblems(new Map(files.map((file) => [file, readFileSync(join(src, file), "utf8")])));
for (const problem of problems) console.error(problem);
if (problems.length === 0) console.log(`Imports point the right way in ${files.length} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
