// A label that stands apart from its value: over a column, or on the line above.
import type { Certainty } from "./names.ts";
import type { Secret } from "./secret.ts";
import { isCode, isLocation, isName, isPlaceholder, isProse, isTerm, looksRandom } from "./values.ts";

/** Any label has one of these, which are quick to look for. */
export const MAY_NAME_A_SECRET = /pass|pwd|secret|token|key|парол|токен|секрет|ключ/i;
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

export function labelCertainty(label: string): Certainty | undefined {
  if (PASSWORD_LABEL.test(label)) return "sure";
  return TOKEN_LABEL.test(label) ? "likely" : undefined;
}

/** A plain word counts only as a password, and only if it does not read as a description of one. */
export function isSecretUnder(certainty: Certainty, value: string): boolean {
  if (isPlaceholder(value) || isLocation(value) || isTerm(value) || isCode(value, value)) return false;
  if (certainty !== "sure") return looksRandom(value) && !isName(value);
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
