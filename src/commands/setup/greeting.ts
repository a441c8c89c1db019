// The scripts in the project that give the wiki to a session on a machine without cwm.
import path from "node:path";
import scripts from "../../../templates/greeting?folder";
import { GREETING_DIR } from "../../agents/claude/host.ts";
import type { Change } from "../../base/changes.ts";
import { isInside, readNoSymlink, realPath } from "../../base/files.ts";

/** sh cannot run a script that git has checked out with CRLF. */
const FILES = { ...scripts, ".gitattributes": "* text eol=lf\n" };

export function changesToGreeting(root: string, isWanted: boolean): Change[] {
  const dir = realPath(path.join(root, GREETING_DIR));
  if (!isInside(root, dir)) return [];
  return Object.entries(FILES).map(([name, text]) => {
    const file = path.join(dir, name);
    return { file, before: readNoSymlink(file), after: isWanted ? text : null };
  });
}
