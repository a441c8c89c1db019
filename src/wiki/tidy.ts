// New words in the form that markdownlint and Prettier want by default, so that they pass a team's checks.
// Only markup changes, which no fingerprint counts.

import { oneLine } from "../base/text.ts";

/** Code, a link, HTML or an escaped sign. */
const MARKUP = /(?<ticks>`+).+?\k<ticks>|\[\[[^[\]]*\]\]|\[[^[\]]*\]\([^\s)]*\)|<[^\s<>]+>|\\./u;
/** As in `*very*` and `**never**`, but not in `*.ts or src/*`, nor in `__init__`. */
const EMPHASIS = /(?<sign>\*\*|\*|_)(?<inner>[\p{L}\p{N}`][^*_]*?)(?<![\s/])\k<sign>(?![\p{L}\p{N}*_])/u;
const WORD = /(?<word>[^\s`<("'«“][^\s`<\\]*)/u;
const PIECE = new RegExp([MARKUP, EMPHASIS, WORD].map(({ source }) => source).join("|"), "gu");
const CLOSING = /(?<![.,;:!?)"'»”])[.,;:!?)"'»”]+$/;
const ADDRESS = /^(?:https?:\/\/[^>]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+)$/;
/** What Markdown would take for emphasis, a link or an address: `*.ts`, `_private`, `rows[0][1]`, `git@host.com:a`. */
const MISREAD = /\*|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|[\])]\[|^www\.|https?:\/\/|\w@[\w-]+\.[a-z]/u;

/** One paragraph. `Skip *.ts, see https://a.example` becomes ``Skip `*.ts`, see <https://a.example>``. */
export function tidyText(text: string): string {
  return text.replace(PIECE, (piece, _ticks, sign?: string, inner = "", word?: string, at = 0) => {
    if (sign) return sign === "**" ? `**${tidyText(inner)}**` : `_${tidyText(inner)}_`;
    const touchesCode = text[at - 1] === "`" || text[at + piece.length] === "`";
    return word && !touchesCode && !word.includes("](") ? tidyWord(word) : piece;
  });
}

function tidyWord(word: string): string {
  if (word === "*" || word === "_") return `\\${word}`;
  const [bare, closing] = splitClosing(word);
  if (ADDRESS.test(bare)) return `<${bare}>${closing}`;
  return MISREAD.test(bare) && !/^\*\*|\*\*$/.test(bare.replace(/\*\*\/|\/\*\*/g, "")) ? `\`${bare}\`${closing}` : word;
}

/** The signs that end a word's sentence or aside. A bracket that the word itself opened stays with it. */
function splitClosing(word: string): [string, string] {
  let bare = word.replace(CLOSING, "");
  while (word[bare.length] === ")" && bare.split("(").length > bare.split(")").length) bare += ")";
  return [bare, word.slice(bare.length)];
}

/** A heading ends with no full stop or colon, and a last `#`, as in C#, would close it. */
export function tidyHeading(text: string): string {
  const bare = oneLine(text).replace(/(?<![\s.,;:!。，；：！])[\s.,;:!。，；：！]+$/, "");
  return tidyText(bare).replace(/(?<!\S)[^\s`]*#$/, "`$&`");
}

/** A fence names its language. */
export function tidyCode(text: string): string {
  const named = text.replace(/^(\s*(?:```+|~~~+)) *\n/, "$1text\n");
  return named.includes("````") || /^\s*```/m.test(named) ? named : named.replace(/^(\s*)~~~+/gm, "$1```");
}

const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\uff01-\uff60]/gu;
const widthOf = (cell: string): number => [...cell.replace(/\p{M}/gu, "").replace(WIDE, "__")].length;

/** A table with its columns lined up. */
export function tidyTable(text: string): string {
  const indent = /^[ \t>]*/.exec(text)?.[0] ?? "";
  const [head = [], rule = [], ...body] = text.split("\n").map(cellsOf);
  const rows = [head, ...body].map((cells) => cells.map(tidyText));
  // A row with more cells than the head would lose them.
  if (rows.some((cells) => cells.length > rule.length)) return text;
  const columns = rule.map((dashes, index) => {
    const width = Math.max(3, ...rows.map((cells) => widthOf(cells[index] ?? "")));
    return { width, left: dashes.startsWith(":"), right: dashes.endsWith(":") };
  });
  const [top = [], ...rest] = rows.map((cells) => columns.map((column, index) => pad(cells[index] ?? "", column)));
  const dashes = columns.map(
    ({ width, left, right }) => `${left ? ":" : "-"}${"-".repeat(width - 2)}${right ? ":" : "-"}`,
  );
  return [top, dashes, ...rest].map((cells) => `${indent}| ${cells.join(" | ")} |`).join("\n");
}

function cellsOf(row: string): string[] {
  const inner = row.trimEnd().replace(/^[ \t>]*\|?|(?<!\\)\|$/g, "");
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim());
}

function pad(cell: string, { width, left, right }: { width: number; left: boolean; right: boolean }): string {
  const room = width - widthOf(cell);
  const before = right ? Math.floor(room / (left ? 2 : 1)) : 0;
  return " ".repeat(before) + cell + " ".repeat(room - before);
}

/** An edit keeps a block tidy where it was. A person's own style stays. */
export function keepTidy(tidy: (text: string) => string, before: string, after: string): string {
  return tidy(before) === before ? tidy(after) : after;
}
