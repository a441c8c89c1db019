// Secrets that are known by their place: after a user's name, in a call's arguments, or in a command that stores one.
import { anyOf, isCode, isLocation, isProse, isTerm, looksRandom, type Shape, sequence } from "./values.ts";

const QUOTED = /"((?:\\.|[^"\\\n]){1,2000})"|'([^'\n]{1,2000})'/;
const ARGUMENT = anyOf("", QUOTED, /([^\s"'`|;<-][^\s"'`|;]{0,2000})/);
/** A word of a sentence, less its quotes and the punctuation after it. */
const WORD = /["'`*]{0,2}([^\s"'`*]{3,200}?)(?=["'`*]{0,2}[.,;)]?(?:\s|$))/;
const USER = /["'`*]{0,2}[\wа-яё][\wа-яё.@+\\-]{1,80}["'`*]{0,2}/;
const ACCOUNT = /["'`*]{0,2}\b(?:admin\w{0,12}|root|[\w.+-]{1,60}@[\w.-]{1,60})["'`*]{0,2}/;
/** An argument that comes before the secret one. */
const EARLIER = /\s*(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.$]{1,80}|\{[^{}]{0,200}\})\s*,\s*/;

const LOG_IN = /\b(?:log(?:ged|ging)?[ -]?(?:in|on)|sign(?:ed|ing)?[ -]?in|authenticate)\b|войти|войди|зайти|зайди/;
const LOG_IN_WITH = sequence("", LOG_IN, /(?: \S{1,60}){0,4}? (?:with|as|using|под|как|с):? +/);
const CREDENTIALS = anyOf(
  "",
  /\b(?:cred(?:ential)?s|login|account)\b(?: (?:for|to)(?: \S{1,40}){1,3}?)?(?:\**:\**| are:?| is:?| [—–-]) +/,
  /(?:user(?:name)?|login|e-?mail|логин)(?: ?[/:&] ?| and | и )(?:pass(?:word)?|pwd?|пароль)(?:\**:\**| are| is)? +/,
);
/** Ways to log in, which a sentence lists with a slash too. */
const METHOD =
  /^(?:oauth|sso|saml|oidc|ldap|jwt|otp|mfa|2fa|passkey|magic|e-?mail|phone|google|git(?:hub|lab)|apple|log(?:in|out)|user$|guest$|fail|sign|regist)/i;

/** Commands that read a secret from standard input. */
const TAKES_SECRET =
  /(?:secrets?|env) (?:set|put|add|create|versions)|--password-stdin|--with-token|sudo -S|passwd --stdin|ConvertTo-SecureString/;
const ECHO = /\b(?:echo(?: -n)?|printf(?: ["']?%s["']?)?) +/;
const REST_OF_COMMAND = /(?:[^\n|;]|\\\r?\n){0,300}/;

const isValue = (value: string): boolean => !isLocation(value) && !/^@|^\(/.test(value);
const isGenerated = (value: string): boolean =>
  looksRandom(value) && !isLocation(value) && !METHOD.test(value) && !value.includes("/") && !isCode(value, value);
const isPassword = (value: string): boolean =>
  isGenerated(value) ||
  (/^(?:[\p{Ll}\d!?@#$%&*_-]+|\p{L}+[!?@#$%&*]+)$/u.test(value) &&
    !METHOD.test(value) &&
    !isProse(value) &&
    !isTerm(value));

function password(accepts: Shape["accepts"], ...parts: RegExp[]): Shape {
  return { kind: "password", pattern: sequence("dgi", ...parts), accepts };
}

/** The value of `flag` in a command. The command's name is sought backwards, so that a repeated flag counts each time. */
function option(command: RegExp, flag: RegExp): Shape {
  const earlier = new RegExp(`(?= (?:${flag.source}))(?<=\\b(?:${command.source})\\b${REST_OF_COMMAND.source}) `);
  return { kind: "credential", pattern: sequence("dg", earlier, flag, ARGUMENT), accepts: isValue };
}

const PGPASS: Shape[] = [
  {
    // host:port:database:user:password
    kind: "database password",
    pattern:
      /:(?:\d{4,5}|\*):(?<=(?:^|[\s"'`])(?:[\w./-]{1,200}|\*):[\d*]+:)(?:[\w-]+|\*):(?:[A-Za-z_][\w.@-]*|\*):([^\s"'`]+)/dg,
    accepts: (value) => !/^[a-f\d]{1,4}(?::[a-f\d]{0,4})*$/i.test(value),
  },
];

const SENTENCES: Shape[] = [
  password(isGenerated, anyOf("", LOG_IN_WITH, CREDENTIALS), USER, / +[/:] +/, WORD),
  password(isGenerated, ACCOUNT, / +\/ +/, WORD),
  // A plain word counts only after a name that is surely an account's, or where the clause ends with it.
  password(isPassword, anyOf("", LOG_IN_WITH, CREDENTIALS), ACCOUNT, / +\/ +/, WORD),
  password(isPassword, anyOf("", LOG_IN_WITH, CREDENTIALS), USER, / +\/ +/, WORD, /(?![ \t]+\S)/),
  password(isGenerated, LOG_IN_WITH, USER, /[/:]| (?:with|and) |, /, WORD),
  password(isPassword, CREDENTIALS, USER, /[/:]/, WORD),
  password(isGenerated, /\buse /, USER, / ?[/:] ?/, WORD, /(?=\S{0,2} to (?:log|sign))/),
  password(isPassword, /\b(?:user(?:name)?|login|as):? /, USER, /,? (?:and|with) (?:the )?password /, WORD),
  // A table of settings, which has the user's name in the row above.
  password(
    isPassword,
    /\| *(?:user ?(?:name)?|login|e-?mail) *\|[^\n|]{1,100}\|\s*\| *password *\| */,
    WORD,
    /(?=\S{0,2} *\|)/,
  ),
];

const CALLS: Shape[] = [
  password(
    (value) => isValue(value) && !/^(?:session|cookie|oauth\d?|jwt|api-?key)$/i.test(value),
    /(?:auth|cred(?:ential)?s)["']?\s?[=:]\s?[([]/,
    EARLIER,
    QUOTED,
    /\s*[)\]]/,
  ),
  password(
    isValue,
    /(?:(?:basic|digest|ntlm|proxy|\.)_?auth(?:_?header)?|\.basic|credentials?|\blog_?in|\bsign_?in\w{0,20}|jwt\.(?:sign|verify|encode|decode)|createHmac)\(/,
    EARLIER,
    QUOTED,
  ),
  password(isGenerated, /authenticate\w{0,20}\(/, EARLIER, QUOTED),
  password(isValue, /(?:getConnection|mysqli(?:_connect)?|new PDO)\(/, EARLIER, EARLIER, QUOTED),
  password(isValue, /(?:\.|set_?|with_?)(?:password|api_?key|client_?secret)\(/, QUOTED, /\)/),
];

const COMMANDS: Shape[] = [
  option(/gh secret set/, /--body[ =]|-b ?/),
  option(/(?:secrets?|env) (?:set|put|add|create)|password-stdin|with-token/, /<<< ?/),
  option(/zip|unzip/, /-P /),
  option(/https?|smbclient/, /(?:-a|--auth|-U) [\w.@-]{1,80}[:%]/),
  option(/redis-cli/, /(?:AUTH|auth) /),
  option(/create secret/, /--from-literal[ =]["']?[\w.-]+=/),
  option(/secretsmanager/, /--secret-string[ =]/),
  option(/keyvault secret set/, /--value[ =]/),
  option(/put-parameter/, /--value[ =](?:(?=[^\n]{0,2000}SecureString)|(?<=SecureString[^\n]{0,300}))/),
  option(/secrets set|vault kv (?:put|patch)/, /[A-Za-z][\w.-]{0,80}=/),
  option(/ldap[a-z]{3,6}|add-(?:generic|internet)-password/, /-w /),
  option(/openssl/, /-pass(?:in|out|word)? pass:|-k /),
  option(/keytool|jarsigner/, /-(?:src|dest)?(?:store|key)pass /),
  password(
    isValue,
    /(?:user-secrets set|config set --secret|glab variable set|net user(?= \S+ [^/*])) +\S{1,100} +|configure set \S{0,40}(?:secret_access_key|session_token) +/,
    ARGUMENT,
  ),
  password(isValue, /\bhtpasswd -[a-z]*b[a-z]* +(?:\S{1,200} +){1,2}/, ARGUMENT, /(?=[ \t]*(?:[\r\n;&|>`]|$))/),
  password(isValue, /\bsqlplus +(?:-\w +)?\w{1,40}\/([^\s@]{1,100})/),
  password(isGenerated, /\bvault login +/, ARGUMENT),
  password(isValue, ECHO, ARGUMENT, / *\|[^\n|]{0,200}?/, TAKES_SECRET),
  password(isValue, ECHO, /["']?[\w.-]{1,40}:([^\s"']+)["']? *\| *(?:sudo )?chpasswd/),
  password(isValue, /ConvertTo-SecureString(?: +-\w+){0,3} +/, anyOf("", QUOTED, /([^\s"'$-]\S*)(?= +-[AF])/)),
  password(isValue, QUOTED, / *\| *ConvertTo-SecureString/),
];

/** Each group, with a sign that any text with one of its secrets has. Most texts have none, and are spared the scan. */
const GROUPS: [sign: RegExp, shapes: Shape[]][] = [
  [/:[\d*]+:/, PGPASS],
  [/log|sign|authenticate|admin|root|@|cred|account|pass|pw|войт|войд|зайт|зайд|логин|парол/i, SENTENCES],
  [/\w\(\s*["'\w.${]|(?:auth|cred)\w*["']?\s?[=:]/i, CALLS],
  [
    /secret|vault|secureString|pass|ldap|openssl|session_token|echo|printf|<<<| -[PaU] |--auth|redis-cli|glab|net user|sqlplus/i,
    COMMANDS,
  ],
];

export function placedShapesFor(text: string): Shape[] {
  return GROUPS.flatMap(([sign, shapes]) => (sign.test(text) ? shapes : []));
}
