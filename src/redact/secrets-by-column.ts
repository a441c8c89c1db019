// Secrets that are known by their column: in CSV, Markdown, HTML, a database client's output or an SQL INSERT.
import type { Certainty } from "./secrets-by-name.ts";
import { isCode, isLocation, isPlaceholder, isPlainName, isProse, isTerm, looksRandom, type Secret } from "./values.ts";

/** A cell's text, less its padding, quotes and emphasis. */
type Cell = { text: string; start: number };
/** `isTight` says that its values are separated as in a CSV file, with no space, so a sentence is no row of it. */
type Table = { cell: RegExp; columns: (Certainty | undefined)[]; isTight: boolean };

/** The cells of a row, for each way to separate them. The group is the cell. */
const CELLS: [sign: RegExp, cell: RegExp][] = [
  [/[|│]/, /((?:\\\||[^|│])*)(?:[|│]|$)/g],
  [/\t/, /([^\t]*)(?:\t|$)/g],
  [/,/, /( *"(?:[^"]|"")*"|[^,]*)(?:,|$)/g],
  [/;/, /( *"(?:[^"]|"")*"|[^;]*)(?:;|$)/g],
  [/\S {2,}\S/, /(\S+(?: \S+)*)/g],
];
/** A heading is a few words. Code that lists its variables has brackets and signs. */
const HEADING = /^[\p{L}\d_ #./()-]{0,40}$/u;
const RULE = /^[\s|+:=─-╿-]+$/;
const SPACED = /[,;] /;
const MAX_ROW_CHARS = 4000;
const INSERT = /\binsert\s+into\s+\S{1,100}\s*\(([^()]{1,2000})\)\s*values\s*/gi;
const SQL_ROW = /\s*,?\s*\(((?:'(?:[^']|'')*'|\([^()']*\)|[^()']){1,4000})\)/dy;
const SQL_CELL = /(\s*'(?:[^']|'')*'|(?:\([^()]*\)|[^,])*)(?:,|$)/g;
/** A tag that starts a table or a row, or else a cell. The second group is its text, without the tags that open inside it. */
const HTML_PART = /<(table|tr)\b|<t[hd]\b[^<>]{0,200}>(?:\s{0,200}<(?!t[hdr]\b)\w[^<>]{0,200}>){0,5}([^<]{0,400})/dgi;

export function findInColumns(text: string): Secret[] {
  return MAY_NAME_A_SECRET.test(text) ? [...findInTables(text), ...findInHtml(text), ...findInInserts(text)] : [];
}

function findInTables(text: string): Secret[] {
  const found: Secret[] = [];
  let table: Table | undefined;
  for (const { 1: row = "", index } of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const isBlank = row.trim() === "";
    if (row.length > MAX_ROW_CHARS || (isBlank ? table?.isTight : RULE.test(row))) continue;
    const cells = table ? cellsOf(row, index, table.cell) : [];
    if (table && isRowOf(table, row, cells)) found.push(...secretsIn(cells, table.columns));
    else table = tableUnder(row);
  }
  return found;
}

/** A row may leave its last cells out, but not those that make it a row. */
function isRowOf({ columns, isTight }: Table, row: string, cells: Cell[]): boolean {
  if (isTight && (SPACED.test(row.replace(/"[^"]*"/g, "")) || isNewHeading(cells, columns))) return false;
  return cells.length > 1 && cells.length <= columns.length + 1 && cells.length > columns.findIndex(Boolean);
}

/** A label in a column that holds no secrets starts another table. */
function isNewHeading(cells: Cell[], columns: Table["columns"]): boolean {
  return cells.some(({ text }, column) => !columns[column] && /^(?:password|secret|token)$/i.test(text));
}

function tableUnder(row: string): Table | undefined {
  const cell = MAY_NAME_A_SECRET.test(row) && CELLS.find(([sign]) => sign.test(row))?.[1];
  const isTight = /[,;]/.test(row) && !SPACED.test(row) && !/[|│]/.test(row);
  // A list in code goes on after a comma.
  if (!cell || (!isTight && /[,;]\s*$/.test(row))) return undefined;
  const headings = cellsOf(row, 0, cell).map(({ text }) => text);
  const columns = headings.map(labelCertainty);
  const isHeadingRow =
    headings.length > 1 && headings.every((heading) => HEADING.test(heading)) && columns.some(Boolean);
  return isHeadingRow ? { cell, columns, isTight } : undefined;
}

function cellsOf(row: string, offset: number, cell: RegExp): Cell[] {
  const matches = [...row.matchAll(cell)].filter(({ index }) => index < row.length);
  return matches.map(({ 1: whole = "", index }) => {
    const padded = whole.trim();
    const text = /^(\*\*|["'`])(.*)\1$/.exec(padded)?.[2] ?? padded;
    return { text, start: offset + index + whole.indexOf(text) };
  });
}

function secretsIn(cells: Cell[], columns: Table["columns"]): Secret[] {
  return cells.flatMap(({ text, start }, column) => {
    const certainty = columns[column];
    return certainty && isSecretUnder(certainty, text)
      ? { start, end: start + text.length, kind: "secret column" }
      : [];
  });
}

function findInHtml(text: string): Secret[] {
  const tables: Cell[][][] = [[]];
  for (const { 1: tag, 2: padded = "", indices } of text.matchAll(HTML_PART)) {
    const start = (indices?.[2]?.[0] ?? 0) + padded.indexOf(padded.trim());
    if (!tag) tables.at(-1)?.at(-1)?.push({ text: padded.trim(), start });
    else if (tag.toLowerCase() === "tr") tables.at(-1)?.push([]);
    else tables.push([]);
  }
  const labelsOf = (cells: Cell[] = []): Table["columns"] => cells.map((cell) => labelCertainty(cell.text));
  return tables.flatMap((rows) => {
    // In a table of two columns, a label on the left names the value beside it.
    const isPairs = rows.every((cells) => cells.length <= 2) && rows.slice(1).some((cells) => labelsOf(cells)[0]);
    if (isPairs) return rows.flatMap((cells) => secretsIn(cells.slice(1), labelsOf(cells)));
    const columns = labelsOf(rows[0]);
    return rows.slice(1).flatMap((cells) => secretsIn(cells, columns));
  });
}

function findInInserts(text: string): Secret[] {
  const found: Secret[] = [];
  for (const insert of text.matchAll(INSERT)) {
    const columns = cellsOf(insert[1] ?? "", 0, SQL_CELL).map((cell) => labelCertainty(cell.text));
    SQL_ROW.lastIndex = insert.index + insert[0].length;
    for (let row = SQL_ROW.exec(text); row; row = SQL_ROW.exec(text)) {
      const cells = cellsOf(row[1] ?? "", row.indices?.[1]?.[0] ?? 0, SQL_CELL);
      found.push(...secretsIn(cells, columns).filter(({ start }) => text[start - 1] === "'"));
    }
  }
  return found;
}

// A label that stands apart from its value: over a column, or on the line above.

/** Any label has one of these, which are quick to look for. */
const MAY_NAME_A_SECRET = /pass|pwd|secret|token|key|парол|токен|секрет|ключ/i;
/** "Password", "DB password", "login_password", "Password for the staging database", but not "Password policy". */
const labelEndingIn = (name: RegExp): RegExp =>
  new RegExp(
    String.raw`^(?:[\p{L}\d]+[ _.-]){0,3}(?:${name.source})(?: is| \([^()]*\)| (?:for|of|от|для)(?: [\p{L}.-]+){1,4}|[ _]value)?$`,
    "iu",
  );
const PASSWORD_LABEL = labelEndingIn(/\p{L}{0,10}pass(?:w(?:or)?d|phrase|code)|pwd|(?<=^|_)pass|пароль/u);
const TOKEN_LABEL = labelEndingIn(
  /\p{L}{0,10}(?:secret|token)|(?:api|access|secret|private|license|account)[ _-]?key|токен|секрет|ключ/u,
);
/** A line, any blank lines or a code fence, and then a line of one word. */
const ABOVE_A_WORD =
  /^[\s#>*_-]{0,12}(\p{L}[^\n:*]{2,70}?)(\**:?\**)[ \t]*\r?\n(?:[ \t]*(?:```\w*)?\r?\n){0,3}(?=[ \t>]*(?:- )?(["'`]?)([^\s`]+?)\3(?: \(.*\))?[ \t]*\r?$)/dgmu;
/** What follows a field's label in a form or a list of fields. */
const FORM_WORD = /^(?:\p{Lu}\p{Ll}+|e-?mail|(?:user)?name|login|role)$|[.:,;?]$/u;

function labelCertainty(label: string): Certainty | undefined {
  if (PASSWORD_LABEL.test(label)) return "sure";
  return TOKEN_LABEL.test(label) ? "likely" : undefined;
}

/** A plain word counts only as a password, and only if it does not read as a description of one. */
function isSecretUnder(certainty: Certainty, value: string): boolean {
  if (isPlaceholder(value) || isLocation(value) || isTerm(value) || isCode(value, value)) return false;
  if (certainty !== "sure") return looksRandom(value) && !isPlainName(value);
  if (/\s/.test(value)) return /^[\p{Ll}\d]+(?: [\p{Ll}\d]+){2,7}$/u.test(value) && !isProse(value);
  return looksRandom(value) || (/[\p{L}\d]{3}/u.test(value) && !isProse(value));
}

export function findBelowLabels(text: string): Secret[] {
  const found: Secret[] = [];
  if (!MAY_NAME_A_SECRET.test(text)) return found;
  for (let match = ABOVE_A_WORD.exec(text); match; match = ABOVE_A_WORD.exec(text)) {
    const [, label = "", ending = "", , value = ""] = match;
    const certainty = labelCertainty(label.trim());
    const [start = 0, end = 0] = match.indices?.[4] ?? [];
    if (!certainty || /^[A-Z_\d]+=/.test(value) || !isSecretUnder(certainty, value)) continue;
    // A bare lower-case name is one of a list, or code.
    const isLabel = ending.includes(":") || /^\p{Lu}/u.test(label);
    if (looksRandom(value) || (isLabel && !FORM_WORD.test(value))) found.push({ start, end, kind: "password" });
  }
  return found;
}
