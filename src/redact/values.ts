/** Where a secret value lies in a text, in UTF-16 units, and a short name for what it is. */
export type Secret = { start: number; end: number; kind: string };

/** A way to know a secret. The value is the last group of `pattern` that matched, or else the whole match. */
export type Shape = { kind: string; pattern: RegExp; accepts?: (value: string) => boolean };

export const REDACTED = "[REDACTED]";

/** Builds one pattern from parts, so that each part can be read and explained alone. */
export function sequence(flags: string, ...parts: RegExp[]): RegExp {
  return new RegExp(parts.map((part) => `(?:${part.source})`).join(""), flags);
}

/** A pattern for any one of the choices. Their own flags are ignored, as in `sequence`. */
export function anyOf(flags: string, ...choices: RegExp[]): RegExp {
  return new RegExp(choices.map((choice) => choice.source).join("|"), flags);
}

const VARIABLE = anyOf(
  "u",
  /^\\?(?:[$#]\{[\w{ ]|\$\([a-z<]|\{\{|<%)/,
  /^\\?\$(?:[A-Z_][A-Z\d_]*|[a-z_][A-Za-z_]*|\d|env:\w+)$/,
  /^(?:%\w+%|%(?:\(\w+\)?)?[sv]?|\{[A-Za-z_.!()[\]'"]*\}?|:[a-z_]+)$/,
  /^(?:<[\p{L}_-]+|<[\p{L}\d_ .,:/-]+>|\[[\p{L}_ -]+\]?)$/u,
);
/** `***`, `sk-xxxx`, `ghp_...`, `your-api-key`, `TOKEN_HERE`. */
const BLANK =
  /^(?:[a-z]{1,8}\d{0,2}[_-]){0,3}(?:[*•.…_#?—–-]*|x{3}[x._-]*|(?:your|ваш|insert|replace|example|placeholder|dummy|redacted)[\p{L}_ .-]*|[a-z_-]*[_-]here)$/iu;
const KEYWORD =
  /^(?:&?str(?:ing)?|secretstr(?:ing)?|text|bytes|int(?:eger)?|number|bool(?:ean)?|any|unknown|object|true|false|yes|no|on|off|null|nil|none|n\/a|undefined|await|new|async|function|lambda|required|optional|value|inherit|include|omit|same-origin|read|write|bearer|basic|headers?|auth(?:entication)?|scheme|pass(?:word)?|pwd?|secret|token|key|пароль)$/i;

/** Whether a value only stands in for a secret: a variable, a blank, a type or a setting. */
export function isPlaceholder(value: string): boolean {
  return value.includes(REDACTED.slice(0, -1)) || VARIABLE.test(value) || BLANK.test(value) || KEYWORD.test(value);
}

const LOCATION = anyOf(
  "",
  // Base64 may start with a slash too, but not with a lower-case word.
  /^(?:(?:~|\.\.?|\$HOME|\/[a-z.]{3,}|\/Users)\/|[A-Za-z]:\\|[a-z]+:\/\/|arn:)/,
  /^[\w./-]*\.(?:json|ya?ml|toml|env|pem|key|txt|md|[jt]sx?|py|go|rs|rb|sh)(?::[\d-]+)?$/,
);

/** Whether a value is a path or a URL, which says where a secret is. */
export function isLocation(value: string): boolean {
  return LOCATION.test(value);
}

const TERM =
  /^(?:(?:sha|md|base|utf|aes|rsa|[hre]s|argon|pbkdf|oauth|ed|x|u?int|v)-?\d[\d.]{0,4}(?:id)?|\d{1,4}(?=-))(?:-[a-z]+){0,3}$/i;

/** Whether a value is a term of art with digits in it: `sha256`, `base64-encoded`, `32-byte`. */
export function isTerm(value: string): boolean {
  return TERM.test(value);
}

const HEADER_NAME =
  /^(?:[Xx](?:-[A-Za-z]{1,16}\d{0,3}){1,5}(?:-\d{1,3})?|(?:[A-Z][A-Za-z]{1,15}-){1,4}(?:Key|Token|Signature|Id|Auth\w*)|Content-\w+|Authorization|Cookie):?$/;
const DESIGN_WORD = anyOf(
  "i",
  /colou?rs?|gr[ae]y|red|orange|amber|yellow|green|teal|cyan|blue|indigo|violet|purple|pink|slate|zinc|neutral|black|white/,
  /primary|secondary|accent|brand|surface|bg|fg|background|foreground|border|text|font|heading|body|icon|elevation|shadow/,
  /spac(?:e|ing)|size|radius|gap|padding|margin|opacity|duration|breakpoint|layer|index|weight|height|width/,
);
const HAS_DESIGN_WORD = new RegExp(`(?:^|[^a-z])(?:${DESIGN_WORD.source})(?![a-z])`, "i");
/** Words and steps of a scale: `color-primary-500`, `$gray-10`, `fontSize.2xl`, `blue500`. */
const WORDS_AND_STEPS =
  /^(?:--|[$@{])?[A-Za-z]{1,24}\d{0,3}(?:[-._/](?:[A-Za-z]{1,24}\d{0,3}|\d{1,4}(?:x[sl]|px)?)){0,7}\}?$/;

export const isHeaderName = (value: string): boolean => HEADER_NAME.test(value);

/** Whether a value is the name of a header or of a design token, which is what "token" and "key" often stand before. */
export function isPlainName(value: string): boolean {
  if (isHeaderName(value)) return true;
  return (
    WORDS_AND_STEPS.test(value) &&
    (/^--|[-.]\d?[05]0$/.test(value) || HAS_DESIGN_WORD.test(value.replace(/(?<=[a-z])(?=[A-Z])/g, "-")))
  );
}

/** Whether a value is one word that was generated or made hard to guess, unlike names, numbers and terms of art. */
export function looksRandom(value: string): boolean {
  if (value.length < 6 || /\s/.test(value) || isTerm(value)) return false;
  if (/\p{L}/u.test(value) && /\d|\p{L}[!@#$%^&*+]+\p{L}/u.test(value)) return true;
  const caseChanges = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  return caseChanges > Math.max(2, value.length / 5) || /^[a-z]{24,}$/.test(value);
}

/** Words that show that what follows a name describes or uses the secret, rather than gives it. */
const COMMON_WORD = anyOf(
  "i",
  /\b(?:an?|the|is|are|was|be|to|of|for|in|on|at|by|as|or|and|not|if|it|its|this|that|with|from|must|should|see)\b/,
  /\b(?:password|flags?|options?|arguments?|fields?|same|set|sent|wrong|(?:in)?correct$|(?:in)?valid|empty|blank|null)\b/,
  /\b(?:weak|strong|long|short|fine|ok|right|safe|(?:in)?secure|hidden|there|here|gone|bad|good|different|present)\b/,
  /\b(?:npm|npx|node|python3?|docker|make|go|cargo|psql)\b|^[a-z]+(?:ed|ing|able|ly|ive|ory|ary)$/,
);

/** Whether unquoted words read as a sentence or a command. */
export function isProse(words: string): boolean {
  return COMMON_WORD.test(words);
}

const CALL = /^[!&*@(]*[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)\w+)*(?:!?[([](?:$|.*[)\]](?![\w!#@]))|<[A-Z][\w, ]*>)/;
const STRUCTURE = /^(?:[([{](?:$|[\s"'{)\]}])|\(\w+[,:)]|process\.env|os\.environ|import\.meta|![A-Za-z]+ )/;
const IDENTIFIER = /^[!&*@]?[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]+)*!?$/;
const NAMES_A_SECRET = anyOf(
  "",
  /^[A-Z]+(?:_[A-Z]+)+$|[a-z](?:Password|Token|Key|Hash)$|_(?:password|token|key|hash|secret)$/,
  /^(?:client|jwt|api|app|webhook)Secret$|^(?:env|config|settings|args|opts|options|req|var|secrets)\b./,
  /\.\w*(?:[Pp]assword|[Tt]oken|[Kk]ey|[Ss]ecret|value)!?$/,
);

/** Whether an unquoted value is source code. `line` is the value and what follows it. */
export function isCode(value: string, line: string): boolean {
  if (CALL.test(line) || STRUCTURE.test(line)) return true;
  if (/^(?:self|this)\.|(?:Private|Public)Key$/.test(value)) return true;
  if (!IDENTIFIER.test(value) || looksRandom(value)) return false;
  return NAMES_A_SECRET.test(value) || /^(?:[,;]\s*$|[,;] \w+\??[:=]|\)| [}|?+=])/.test(line.slice(value.length));
}
