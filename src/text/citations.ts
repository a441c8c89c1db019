/** `key` is a path with no leading `./`, trailing slash or `:line`, or else one identifier. */
export type Citation = { kind: "path" | "name"; key: string };

const MAX_SPAN_CHARS = 300;
const PLACE = /(?::\d[\d:,–-]*|#L\d[\dL-]*|(?<=\.\w+)(?:::?|#)[A-Za-z_][\w.]*(?:\(\))?)$/;
const PATH = /^[\p{L}\p{M}\p{N}_.@$+/()[\]-]+$/u;
const EXTENSION = /\.[a-z][a-z\d]*$/;
const CHAIN = /^([A-Za-z_$][\w$]*(?:(?:\.|::|#|->)[A-Za-z_$][\w$]*)*)(\(.*)?$/;
const MANY_WORDS = /[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_+[A-Za-z\d]/;
/** As in `APP_DB_`: the start of other names. */
const PREFIX = /^[A-Z\d_]+_$/;

/** A span may cite several names, as `RetryPolicy.nextDelay()` does; a plain word, a flag or a command cites none. */
export function citationsIn(span: string): Citation[] {
  if (span.length > MAX_SPAN_CHARS) return [];
  // `$APP_KEY` is the variable `APP_KEY`.
  const text = span.trim().replace(/^\$(?=[A-Z\d_]+$)/, "");
  const bare = text.replace(PLACE, "").replaceAll("\\", "/");
  if ((bare.includes("/") || (EXTENSION.test(bare) && !bare.includes("("))) && PATH.test(bare)) {
    const key = bare.replace(/^(?:\.{0,2}\/)+|\/+$/g, "").normalize("NFC");
    const isCommand = /^\/[\w-]+$/.test(bare);
    return /\p{L}/u.test(key) && !key.startsWith("-") && !isCommand ? [{ kind: "path", key }] : [];
  }
  const [, chain = "", call] = CHAIN.exec(text) ?? [];
  return chain
    .split(/[^\w$]+/)
    .filter((name, index, names) => MANY_WORDS.test(name) || (call && index === names.length - 1))
    .filter((name) => !PREFIX.test(name))
    .map((key) => ({ kind: "name", key }));
}

/** All that a text may cite, found without parsing it: fences and the words between two spans count too. */
export function possibleCitations(text: string): Citation[] {
  return text.split("`").slice(1, -1).flatMap(citationsIn);
}

/** What a citation is looked up by. A slash keeps the folder `retry_queue/` apart from the name `retry_queue`. */
export function idOf({ kind, key }: Citation): string {
  return kind === "path" ? `/${key}` : key;
}

/** The ids of the paths that name `file` by whole segments: `/a/b.ts` and `/b.ts`. */
export function tailsOf(file: string): string[] {
  const whole = `/${file.normalize("NFC")}`;
  const tails: string[] = [];
  for (let at = 0; at >= 0; at = whole.indexOf("/", at + 1)) tails.push(whole.slice(at));
  return tails;
}
