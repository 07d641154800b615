// A diff, file by file. Reviews and Runs both show one.
import { ChevronRight, MessageSquarePlus } from "lucide-preact";
import { type ComponentChildren, Fragment, type VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { PatchLine } from "../../../model/diff.ts";
import { type ChangedFile, type Diff, fileName, leftOutWords, linesByFile } from "../../../model/diff.ts";
import { plural } from "../../../model/words.ts";
import { shown } from "../../../terminal/shown.ts";
import { Button, Counts, Note } from "./parts.tsx";

export interface Commenting {
  /** A line, or a file's title. */
  onPick: ((line: PatchLine) => void) | undefined;
  below(line: PatchLine): ComponentChildren;
}

/** Lines drawn at a time in one file, and lines in all before further files start folded. */
const [AT_A_TIME, UNFOLDED] = [500, 1500];
const FILES_AT_A_TIME = 200;

/** What would reorder or hide a part of the line is shown by its number. */
const visible = (text: string): string => shown(text.replace(/\r$/, ""), Number.POSITIVE_INFINITY).text;

function Line({ line, onPick }: { line: PatchLine; onPick: Commenting["onPick"] | undefined }): VNode {
  if (line.line === null) return <div class="line hunk">{visible(line.text)}</div>;
  const cells = (
    <>
      <span class="number">{line.line}</span>
      <span class="sign">{line.text.charAt(0)}</span>
      <span class="code">{visible(line.text.slice(1))}</span>
    </>
  );
  if (!onPick) return <div class={`line ${line.type}`}>{cells}</div>;
  return (
    <button type="button" class={`line ${line.type}`} title="Comment on this line" onClick={() => onPick(line)}>
      {cells}
    </button>
  );
}

interface FileProps {
  file: ChangedFile;
  lines: PatchLine[];
  startsOpen: boolean;
  commenting: Commenting | undefined;
}

function File({ file, lines: [title, ...lines], startsOpen, commenting }: FileProps): VNode {
  const [open, setOpen] = useState(startsOpen);
  const [most, setMost] = useState(AT_A_TIME);
  return (
    <div class="file">
      <div class="file-head">
        <button type="button" class="fold" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight />
          <span class="path">{visible(fileName(file))}</span>
          {file.change !== "modified" && <span class="tag">{file.change}</span>}
          <Counts {...file} />
        </button>
        {commenting?.onPick && title && (
          <Button
            look="ghost"
            Icon={MessageSquarePlus}
            label={`Comment on ${file.path}`}
            onPress={() => commenting.onPick?.(title)}
          />
        )}
      </div>
      {title && commenting?.below(title)}
      {open &&
        lines.slice(0, most).map((line, index) => (
          <Fragment key={index}>
            <Line line={line} onPick={commenting?.onPick} />
            {line.line !== null && commenting?.below(line)}
          </Fragment>
        ))}
      {open && lines.length === 0 && <div class="line hunk">No lines to show.</div>}
      {open && lines.length > most && (
        <Button look="ghost wide" onPress={() => setMost(most + AT_A_TIME)}>
          Show more ({plural(lines.length - most, "line")} left)
        </Button>
      )}
    </div>
  );
}

export function DiffFiles({ diff, commenting }: { diff: Diff; commenting?: Commenting | undefined }): VNode {
  const byPath = useMemo(() => linesByFile(diff, fileName), [diff]);
  const [most, setMost] = useState(FILES_AT_A_TIME);
  let drawn = 0;
  return (
    <>
      {diff.truncated && <Note tone="warning">The diff is too long to show whole.</Note>}
      {!!diff.left_out?.length && <Note>{leftOutWords(diff.left_out)}</Note>}
      {diff.files.slice(0, most).map((file) => {
        // Its tag says as much, unless the mode is unusual.
        const lines = byPath.get(file.path)?.filter(({ text }) => !/^(new|deleted) file mode 100644$/.test(text)) ?? [];
        const startsOpen = drawn < UNFOLDED;
        drawn += Math.min(lines.length, AT_A_TIME);
        return <File key={file.path} {...{ file, lines, startsOpen, commenting }} />;
      })}
      {diff.files.length > most && (
        <Button onPress={() => setMost(most + FILES_AT_A_TIME)}>
          Show more ({plural(diff.files.length - most, "file")} left)
        </Button>
      )}
    </>
  );
}
