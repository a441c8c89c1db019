/** A tool that adds a BOM without looking leaves two. */
const BOM = /^\uFEFF*/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const CONTROLS = /\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Without BOM, and with LF line ends. Line numbers stay as they were. */
export function toLf(text: string): string {
  const bare = text.replace(BOM, "");
  return bare.includes("\r") ? bare.replace(/\r\n?/g, "\n") : bare;
}

export function withLineEndsOf(model: string, text: string): string {
  return text.replace(/\r?\n/g, model.includes("\r\n") ? "\r\n" : "\n");
}

/** Without escape sequences, control codes and direction overrides; tabs and line feeds stay. */
export function stripControls(text: string): string {
  return text.replace(CONTROLS, "");
}

export function oneLine(text: string): string {
  return stripControls(text.replace(/\s+/g, " ")).trim();
}

/** At most `max` UTF-16 units, never half a character. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text;
  return `${text.slice(0, Math.max(0, max - 1)).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount} ${amount === 1 ? one : many}`;
}

/** The letters and digits alone: what stays the same when a formatter passes over a text. */
export function lettersOf(text: string): string {
  // The Unicode pattern takes a millisecond to compile, which a hook can seldom spare.
  if (!/[^\t-~]/.test(text)) return text.replace(/[^A-Za-z0-9]+/g, "");
  return text.normalize("NFC").replace(/[^\p{L}\p{N}]+/gu, "");
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

/** The leading lines that fit in `room` characters, line feeds counted. */
export function takeFitting(lines: Iterable<string>, room: number): string[] {
  const taken: string[] = [];
  let left = room;
  for (const line of lines) {
    left -= line.length + 1;
    if (left < 0) break;
    taken.push(line);
  }
  return taken;
}

/** Line indexes, from 0, with `end` excluded. */
export type LineRange = { start: number; end: number };
export type Splice = LineRange & { lines: string[] };

export function overlaps(ranges: LineRange[], range: LineRange): boolean {
  return ranges.some(({ start, end }) => range.start < end && range.end > start);
}

/** Replaces ranges of lines that do not overlap. Every other byte stays; new lines get the file's line end. */
export function spliceAll(text: string, splices: Splice[]): string {
  const bom = BOM.exec(text)?.[0] ?? "";
  const old: string[] = text.slice(bom.length).match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
  const eol = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const pieces: string[] = [];
  let from = 0;
  for (const { start, end, lines } of splices.toSorted((a, b) => a.start - b.start || 0)) {
    const kept = old.slice(from, start).join("");
    const unended = lines.length > 0 && /[^\r\n]/.test(kept.slice(-1));
    pieces.push(kept, unended ? eol : "", lines.map((line) => line + eol).join(""));
    from = Math.max(from, end);
  }
  return bom + pieces.join("") + old.slice(from).join("");
}

export function spliceLines(text: string, start: number, end: number, lines: string[]): string {
  return spliceAll(text, [{ start, end, lines }]);
}

export function appendLines(text: string, lines: string[]): string {
  return spliceLines(text, Infinity, Infinity, lines);
}

/** Each `*` of the pattern stands for any characters. Unlike a regular expression, it never backtracks. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined || !text.startsWith(first)) return text === pattern;
  let at = first.length;
  for (const piece of pieces) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return text.slice(at).endsWith(last);
}

// Templates, and frames for a model.

/** Fills each `{{name}}` in one pass, so a value is never read as a template. */
export function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (whole, name: string) => values[name] ?? whole);
}

/** Text made unable to open or close one of our frames, or one of the client's. */
export function escapeTags(text: string): string {
  return text.replace(/<(?=\s{0,9}\/?\s{0,9}(?:cwm-|system-reminder))/gi, "&lt;");
}

/** Frames text for a model as `<cwm-name attribute="…">`. The text stays data, whatever it holds. */
export function frame(name: string, text: string, attributes: Record<string, string> = {}): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}=${escapeTags(JSON.stringify(value))}`);
  return `<cwm-${name}${pairs.join("")}>\n${escapeTags(text)}\n</cwm-${name}>`;
}
