import { anyOf, sequence } from "./secret.ts";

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
export const LEAD_START =
  /pass|pw|secret|token|key|auth|credential|salt|sig|code=|identified|парол|токен|секрет|ключ| -/gi;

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

export const LEADS: Lead[] = [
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
