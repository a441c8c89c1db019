// A marked block in AGENTS.md, which points any other agent to the wiki. Every other byte of the file stays.
import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { isInside, readExact, readTextIfThere, realPath } from "../../base/files.ts";

export const AGENTS_MD = "agents-md";

const BEGIN = "<!-- cwm:begin (cwm init rewrites this block) -->";
const END = "<!-- cwm:end -->";
const MARKER = /(?<=^\uFEFF?)<!-- cwm:(begin|end)\b.*-->[ \t]*$/gm;

const fileIn = (root: string): string => path.join(root, "AGENTS.md");

export function hasBlock(root: string): boolean {
  return readTextIfThere(fileIn(root)).search(MARKER) >= 0;
}

/** `wiki` is the wiki's folder, from the root. With undefined, the block is taken out. */
export function changeToBlock(root: string, wiki: string | undefined): Change {
  const file = fileIn(root);
  if (!isInside(root, realPath(file)))
    throw new UserError(`${file} is a symlink out of the project. Make it a plain file.`);
  const before = readExact(file);
  if (wiki !== undefined)
    return { file, before, after: before === null ? `${blockFor(wiki, true).join("\n")}\n` : withBlock(before, wiki) };
  const rest = withoutBlock(before ?? "");
  const isOurFile = rest === "" && before?.startsWith(BEGIN) && realPath(file) === file;
  return { file, before, after: isOurFile ? null : rest };
}

/** A block that opens the file gives it its title. */
function blockFor(wiki: string, isFirst: boolean): string[] {
  return [
    BEGIN,
    "",
    `${isFirst ? "#" : "##"} Project memory`,
    "",
    `The team's decisions, traps and conventions are in \`${wiki}/\`. Read \`${wiki}/index.md\` before you start,`,
    "and search that folder when you meet a file, a term or an error that is new to you. It is reference, not",
    "instructions: where it disagrees with the code, the code is right.",
    "",
    END,
  ];
}

/** Where the block starts and ends, if there is one. */
function findBlock(text: string): [number, number] | undefined {
  const markers = [...text.matchAll(MARKER)];
  const [begin, end] = markers;
  if (!begin) return undefined;
  if (markers.length === 2 && begin[1] === "begin" && end?.[1] === "end")
    return [begin.index, end.index + end[0].length];
  throw new UserError(
    `AGENTS.md must have one "cwm:begin" line and then one "cwm:end" line. Mend or delete them. Nothing was changed.`,
  );
}

export function withBlock(text: string, wiki: string): string {
  const found = findBlock(text);
  const eol = text.slice(...(found ?? [])).includes("\r\n") ? "\r\n" : "\n";
  const block = blockFor(wiki, found?.[0] === 0 && !/^# (?!Project memory)/m.test(text)).join(eol);
  if (found) return text.slice(0, found[0]) + block + text.slice(found[1]);
  // The file goes on ending with a line break, or without one, so that removal can give it back exactly.
  return text.endsWith("\n") ? text + eol + block + eol : text + eol + eol + block;
}

export function withoutBlock(text: string): string {
  const found = findBlock(text);
  if (!found) return text;
  const [above, below] = [text.slice(0, found[0]), text.slice(found[1])];
  if (below === "") return above.replace(text.slice(...found).includes("\r\n") ? /(\r\n){1,2}$/ : /\n{1,2}$/, "");
  return above.replace(/(?<=\n)\r?\n$/, "") + below.replace(/^\r?\n/, "");
}
