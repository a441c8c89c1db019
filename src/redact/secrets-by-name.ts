import {
  anyOf,
  isCode,
  isHeaderName,
  isLocation,
  isPlaceholder,
  isPlainName,
  isProse,
  isTerm,
  looksRandom,
  type Secret,
  sequence,
} from "./values.ts";

/**
 * How sure a name makes us that its value is secret.
 * - `sure`: any literal is (`password`, `API_KEY`).
 * - `likely`: one that looks random is (`token`, "the secret is").
 * - `possible`: only a long generated one is (`key`).
 */
export type Certainty = "sure" | "likely" | "possible";

/** Text that announces a secret. Its match ends where the value starts. */
export type Lead = { kind: string; pattern: RegExp; certainty: Certainty };

/** Where a lead may start. One scan for these is much faster than a scan for each lead. */
const LEAD_START = /pass|pw|secret|token|key|auth|credential|salt|sig|code=|identified|парол|токен|секрет|ключ| -/gi;

const PASSWORD = /pass(?:w(?:or)?d|phrase|code)|парол[ьяе]м?|(?<=[_-])(?:pass|pwd?)|(?<=;)pwd/;
const QUALIFIED = anyOf(
  "",
  /(?<=(?:api|access|secret|private|signing|encryption|master|license|account|auth)[ _-]?)key/,
  /(?<=(?:api|access|auth|refresh|bot|private)[_-]?)token/,
  /(?<=[_-]|client|jwt|app)secret/,
);
const GENERAL = /token|secret|credentials?|(?<!--- )pass|pwd?|auth|(?<=[_-])(?<!public.)(?:key|salt)|токен|секрет|ключ/;
/** `DB_PASSWORD_REPLICA=`, but not `PASSWORD_FILE=`. */
const SUFFIXED =
  /(?:password|secret|token|(?<=api_)key)(?:_[a-z]{2,12}){1,2}(?<!_(?:id|name|file|path|url|uri|type|at|hash|arn|ref|version))=/;

/** What may follow the word that makes a name secret: `DB_PASSWORD_PROD`, but not `PASSWORD_FILE`. */
const VARIANT =
  /[_-]?(?:\d{1,2}|prod(?:uction)?|dev|test|stag(?:e|ing)|live|old|new|base|value|b(?:ase)?64|hex|confirm(?:ation)?)|/;
/** Closing quotes or emphasis, perhaps a type, then the sign. `==` and `::` are no assignment. */
const ASSIGNED = sequence(
  "",
  /(?:\\{0,7}["'`]\]?|\*\*|__)?/,
  /(?:: ?&?(?:str|string|SecretStr)| string)?/,
  /[ \t]{0,40}(?::=|=>|\?=|=(?!=)|:(?!:)|：)/,
  /(?:\*\*(?=\s))?[ \t]{0,40}/,
);
/** Other ways to pair a name with a value: XML, a name and a value field, a call's arguments. */
const PAIRED = anyOf(
  "",
  /(?<=<\w{1,40})>(?=[^<\n]+<\/)/,
  /\\?["']?,?\s{1,40}\\?"?value\\?"?[:=] ?/,
  /(?<=(?:set\w{0,12}|define|getenv|\.get)\(["'][\w-]{1,40})["'], ?(?=["'])/,
);
const SEPARATOR = anyOf("", ASSIGNED, PAIRED);
/** "for the admin", "от базы". */
const OWNER = /(?: (?:for|of|to|on|от|для|к)(?: [^\s:]{1,40}){1,4}?)?/;
const IS = /\**(?: (?:is|was)(?: now| still| set to)?:?| [—–-]| это|:\**| теперь) {1,3}/;

function lead(kind: string, certainty: Certainty, ...parts: RegExp[]): Lead {
  return { kind, certainty, pattern: sequence("iy", ...parts) };
}

/** A command that takes a password after `flag`. Its name is sought backwards, and not far, to keep the scan linear. */
function command(name: RegExp, flag: RegExp): Lead {
  const earlier = String.raw`(?<=\b(?:${name.source})\b(?:[^\n|;]|\\\r?\n){0,300})`;
  return {
    kind: "password",
    certainty: "sure",
    pattern: new RegExp(`(?= ${flag.source})${earlier} ${flag.source}`, "y"),
  };
}

const SCHEME = /\\{0,7}["'`]?(?:bearer|basic|token|bot|api-?key|negotiate) +/;
const NEXT_CELL = /\** *\| */;

const LEADS: Lead[] = [
  // Assignments, fields and headers.
  lead("password", "sure", PASSWORD, VARIANT, SEPARATOR),
  lead("credential", "sure", QUALIFIED, VARIANT, SEPARATOR),
  { kind: "credential", certainty: "sure", pattern: /(?:TOKEN|SECRET|\bPASS|(?<=_)auth)=(?!=)/y },
  lead("credential", "likely", GENERAL, VARIANT, SEPARATOR),
  lead("credential", "likely", SUFFIXED),
  lead("key", "possible", /key(?:-data)?|(?<=[?&])(?:sig|code)|signature/, SEPARATOR),
  lead("credential", "sure", /authorization/, anyOf("", SEPARATOR, /["'], /), SCHEME),
  lead("credential", "likely", /authorization/, SEPARATOR),
  // SQL and .netrc.
  lead(
    "password",
    "sure",
    /identified (?:with \w+ )?by|(?<=with |encrypted |login |(?:user|role) \w{1,40} )password/,
    / (?=')/,
  ),
  lead("password", "sure", /password(?<=\blogin \S{1,100}\s{1,40}password) +(?=\S{1,2000}[ \t]*(?:$|[\r\n]|machine))/),
  // Command lines.
  lead(
    "credential",
    "sure",
    /(?<=--(?!no-)(?:[a-z]{1,20}-){0,3})(?:pass(?:word|phrase)?|token|secret)|(?<=--(?:api|access|secret)-?)key/,
    / +(?!-)/,
  ),
  command(/curl/, /(?:-u ?|--(?:proxy-)?user[ =])["']?[^\s:]{0,100}:/),
  command(/mysql\w{0,8}|mariadb/, /-p(?=\S)/),
  command(/(?:docker|podman|az|oc) login|mongo(?:sh|dump|restore)?(?= -| mongodb)/, /-p ?/),
  lead("password", "sure", /(?<=ssh)pass -p ?/),
  command(/redis-cli/, /-a /),
  command(/sqlcmd/, /-P ?/),
  // Sentences, tables, and settings with no sign.
  lead("password", "sure", /password|passphrase|пароль/, OWNER, IS),
  lead("credential", "likely", anyOf("", /token|secret|токен|ключ/, QUALIFIED), OWNER, IS),
  lead(
    "credential",
    "likely",
    /password|(?<=require)pass|(?<=_auth)token|(?<=api[ _]|access_)key|парол[ье]м?/,
    anyOf("", NEXT_CELL, /(?: to| на)? +/),
  ),
  lead("key", "possible", /token|secret|key|токен|ключ/, anyOf("", NEXT_CELL, / +/)),
];

/** A value is judged by this much of its start, so that a line full of names is not read again for each. */
const JUDGED_CHARS = 160;

const WORD_END = anyOf(
  "",
  /[.,;:)\]}"'`\\]{0,6}(?:\*\*)?(?:\s|$)/,
  // The next field of a query or a connection string, the end of an enclosing string or tag, or its next line.
  /[;&,][A-Za-z][\w ]{1,24}=|&[a-z]=\w|\\{0,7}["'`](?:[,;][\s"'\\]|[})\]>]{1,4}(?:[\s,;"]|$))|<\/|\\[nr](?:[\w-]{1,40}[=:]|[\s"\\]|$)/,
);

/** The ways to write a value, in the order in which they are tried. The last group of each is the value. */
const FORMS = {
  // An unclosed quote was cut off, and runs to the end of the line.
  quoted:
    /[bfr]?("""|'''|\\{0,7}["'])(?:(?<="""|''')\r?\n)?((?<=(?:"""|''')\r?\n?)[\s\S]{0,4000}?(?=\1)|[^"'\\]{1,2000}(?=\1[,;]?[\r\n]|\1$)|(?:\\.|''|.)*?(?=\1(?!')|\r|\n|$))/dy,
  block: /[|>][+-]?\d?[ \t]*\r?\n([ \t]+)(\S.*(?:(?:\r?\n){1,3}\1.*){0,999})/dy,
  marked: /(?:\*\*)?(?:`(?!`)|[«“‘])([^`»”’\n]*)/dy,
  below: /(?:\r?\n){1,2}(?:```\w*\r?\n)?[ \t]*`?(?![A-Z_\d]+=)([^\s`]+)(?<![:,])(?=`?[ \t]*(?:[\r\n]|$))/dy,
  // A connection string's field ends at its semicolon.
  field: /(?<=; ?(?:[Pp]assword|Pwd|PWD)=)([^\s;][^\n;"`]{0,100})(?=;(?:[\w ]{1,30}=|["'\s]|$))/dy,
  bare: new RegExp(String.raw`(?:\*\*(?=\w))?(\S+?)(?=${WORD_END.source})`, "dy"),
};
type Form = keyof typeof FORMS;
type Value = { form: Form; start: number; end: number };

/** A line of YAML, INI or `.env` whose unquoted value has several words. */
const PHRASE = sequence(
  "uy",
  /(?<=(?:^|\n)[ \t-]{0,40}[\w.]{0,40}(?:pass(?:word|phrase)|PASS(?:WORD|PHRASE)) ?[:=] ?)/,
  /([\p{L}\d]\S{0,40}(?: [\p{L}\d][^\s=/]{0,40}){1,11})(?=[ \t]*(?:[\r\n]|$)| #)/u,
);

/** The secrets that are known by what comes before them: assignments, fields, headers, flags and sentences. */
export function findNamed(text: string): Secret[] {
  const found: Secret[] = [];
  for (let start = LEAD_START.exec(text); start; start = LEAD_START.exec(text)) {
    const secret = readSecret(text, start.index);
    if (!secret) continue;
    found.push(secret);
    LEAD_START.lastIndex = secret.end;
  }
  return found;
}

function readSecret(text: string, from: number): Secret | undefined {
  for (const { kind, pattern, certainty } of LEADS) {
    pattern.lastIndex = from;
    const lead = pattern.exec(text);
    if (!lead) continue;
    const at = pattern.lastIndex;
    const value = readPhrase(text, at) ?? (isSecret(text, lead, certainty) ? readValue(text, at) : undefined);
    if (value) return { start: value.start, end: value.end, kind };
  }
}

function readValue(text: string, at: number): Value | undefined {
  for (const [form, pattern] of Object.entries(FORMS) as [Form, RegExp][]) {
    pattern.lastIndex = at;
    const range = pattern.exec(text)?.indices?.at(-1);
    if (range) return { form, start: range[0], end: range[1] };
  }
}

function readPhrase(text: string, at: number): Value | undefined {
  PHRASE.lastIndex = at;
  const words = PHRASE.exec(text)?.[1];
  if (!words || isProse(words) || isPlaceholder(words.split(" ")[0] ?? "") || isCode(words, words)) return;
  return { form: "bare", start: at, end: at + words.length };
}

function isSecret(text: string, lead: RegExpExecArray, certainty: Certainty): boolean {
  const from = Math.max(0, lead.index - 2);
  const at = lead.index + lead[0].length;
  const nearby = text.slice(from, at + JUDGED_CHARS);
  const read = readValue(nearby, at - from);
  if (!read) return false;
  const value = nearby.slice(read.start, read.end);
  const line = nearby.slice(read.start).split(/[\r\n`]/, 1)[0] ?? "";
  if (isPlaceholder(value) || isLocation(value) || namesSomethingElse(lead[0], value)) return false;
  if (["bare", "marked", "below"].includes(read.form) && readsAsCode(lead[0], value, line)) return false;
  if (certainty === "possible") return isGenerated(value);
  if (certainty === "likely" || read.form === "below") return looksRandom(read.form === "block" ? line : value);
  if (read.form === "quoted" || read.form === "marked") return !isMessage(value);
  return read.form !== "bare" || isBareSecret(lead[0], value, line);
}

/** A token may be a design token, and a key may be said to go in a header. A password may be anything. */
function namesSomethingElse(lead: string, value: string): boolean {
  if (/^(?:token|токен)/i.test(lead)) return isPlainName(value);
  return !/^(?:p|пар| -)/i.test(lead) && isHeaderName(value);
}

/** In a shell or `.env` line, only a call is code. */
function readsAsCode(lead: string, value: string, line: string): boolean {
  return isCode(value, line) && (!/[A-Z]=$/.test(lead) || /[([]|env\b|^[A-Z_]+$/.test(value));
}

/** For a value with no quotes, after a name that leaves no doubt. */
function isBareSecret(lead: string, value: string, line: string): boolean {
  if (looksRandom(value) || /[^ ]=$|-p$|\w:$/.test(lead)) return true;
  if (isTerm(value) || isProse(value) || !/[\p{L}\d]{3}/u.test(value)) return false;
  // A plain word is the value if it is an argument or nothing follows it; otherwise a sentence goes on.
  const isArgument = /^ -|^\w+(?: -p)? +$/.test(lead);
  return isArgument || !/^ [\p{L}\d`(]/u.test(line.slice(value.length));
}

/** A long run of letters and digits that is not a commit hash or a checksum. */
function isGenerated(value: string): boolean {
  const run = /[A-Za-z\d+/%]{20,}/.exec(value)?.[0] ?? "";
  return looksRandom(run) && /\d[A-Za-z].*\d|[a-z][A-Z]{2}/.test(run) && !/^(?:[a-f\d]{40}|[a-f\d]{64})$/.test(run);
}

/** What code quotes beside a name: the rest of a joined string, a variable's name, or a message about the secret. */
function isMessage(value: string): boolean {
  return /^(?:[\s,;)]|\+[\w.]+(?:\+|\)|$))|^[A-Z]+(?:_[A-Z]+)+$|^(?=\p{Lu}\D* \D*$).*(?:[Pp]assword|[Tt]oken|[Kk]ey|[Пп]арол)/u.test(
    value,
  );
}
