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

const PASSWORD = /pass(?:w(?:or)?d|phrase|code)|парол[ьяе]м?|[_-](?:pass|pwd?)|;pwd/;
const QUALIFIED =
  /(?:api|access|secret|private|signing|encryption|master|license|account|auth)[ _-]?key|(?:api|access|auth|refresh|bot|private)[_-]?token|[_-]secret|(?:client|jwt|app)secret/;
const GENERAL = /token|secret|credentials?|pass(?<!--- pass)|pwd?|auth|[_-](?:key|pat|salt)|токен|секрет|ключ/;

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
  return { kind, certainty, pattern: sequence("gi", ...parts) };
}

/** A command that takes a password after a dash and `flag`. Searched from the flag, backwards, to keep the scan linear. */
function command(name: RegExp, flag: RegExp): Lead {
  const pattern = new RegExp(
    String.raw` -(?=${flag.source})(?<=\b(?:${name.source})\b(?:[^\n|;]|\\\r?\n){0,300} -)(?:${flag.source})`,
    "g",
  );
  return { kind: "password", certainty: "sure", pattern };
}

export const LEADS: Lead[] = [
  lead("password", "sure", PASSWORD, VARIANT, SEPARATOR),
  lead("credential", "sure", QUALIFIED, VARIANT, SEPARATOR),
  { kind: "credential", certainty: "sure", pattern: /(?:TOKEN|SECRET|\bPASS|_auth)=(?!=)/g },
  lead("credential", "likely", GENERAL, VARIANT, SEPARATOR),
  lead(
    "credential",
    "likely",
    /(?:password|secret|token|api_key)(?:_[a-z]{2,12}){1,2}(?<!_(?:id|name|file|path|url|uri|type|at|hash|arn|ref|version))=/,
  ),
  lead("key", "possible", /key|[?&](?:sig|code|x-amz-signature)|signature|key-data/, SEPARATOR),
  lead(
    "credential",
    "sure",
    /authorization/,
    anyOf("", SEPARATOR, /["'], /),
    /\\{0,7}["'`]?(?:bearer|basic|token|bot|api-?key|negotiate) +/,
  ),
  lead("credential", "likely", /authorization/, SEPARATOR),
  lead(
    "credential",
    "sure",
    /--(?:[a-z]{1,20}-){0,3}(?:pass(?:word|phrase)?|token|secret|(?:api|access|secret)-?key)(?<!-no-\w+) +(?!-)/,
  ),
  lead(
    "password",
    "sure",
    /(?:identified (?:with \w+ )?by|(?:with|encrypted|login) password) (?=')|\blogin \S{1,100}\s{1,40}password +(?=\S+[ \t]*(?:$|[\r\n]|machine))/,
  ),
  lead("password", "sure", /password|passphrase|пароль/, OWNER, IS),
  lead("credential", "likely", /token|secret|(?:api|access|secret)[ _-]?key|токен|ключ/, OWNER, IS),
  lead(
    "credential",
    "likely",
    /password|requirepass|_authToken|_secret_access_key|api[ _]key|парол[ье]м?/,
    /\** *\| *|(?: to| на)? +/,
  ),
  lead("key", "possible", /token|secret|key|токен|ключ/, /\** *\| *| +/),
  command(/curl/, /(?:u ?|-(?:proxy-)?user[ =])["']?[^\s:]{0,100}:/),
  command(/mysql\w{0,8}|mariadb/, /p(?=\S)/),
  command(/sshpass(?= -p)|(?:docker|podman|az|oc) login|mongo(?:sh|dump|restore)?(?= -| mongodb)/, /p ?/),
  command(/redis-cli/, /a /),
  command(/sqlcmd/, /P ?/),
];
