import { REDACTED } from "./secret.ts";

/** `${VAR}`, `$VAR`, `$(command)`, `{{var}}`, `{var}`, `%VAR%`, `%s`, `<your key>`, `[token]`. */
const VARIABLE =
  /^\\?(?:[$#]\{|\$\(|\{\{|<%|\$(?:[A-Z_][A-Z\d_]*|[a-z_][A-Za-z_]*|\d|env:\w+)$|\{[\w.()[\]'"]*\}$|%\w+%$|%(?:\(\w+\))?[sv]$|<[\p{L}_ .-]+>?$|<.*>$|\[[\p{L}_ -]+\]?$)/u;
/** `***`, `sk-xxxx`, `ghp_...`, `your-api-key`, `TOKEN_HERE`. */
const BLANK =
  /^(?:[a-z]{1,8}\d{0,2}[_-]){0,3}(?:[*•.…_#?-]*|x{3,}[x._-]*|(?:your|ваш|insert|replace|example|placeholder|dummy|redacted)[\p{L}_ .-]*|[a-z_-]*[_-]here)$/iu;

/** Whether a value only stands in for a secret. */
export function isPlaceholder(value: string): boolean {
  return value.includes(REDACTED) || VARIABLE.test(value) || BLANK.test(value);
}

/** Whether a value is generated or made hard to guess, unlike words, names, numbers and paths. */
export function looksRandom(value: string): boolean {
  if (value.length < 6 || /\s/.test(value) || isLocation(value)) return false;
  const caseChanges = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  return (/\p{L}/u.test(value) && /\d|[!@#$%^&*+][\p{L}]/u.test(value)) || caseChanges > value.length / 5;
}

/** A path or a URL says where a secret is. Base64 may start with a slash too, but mixes cases and digits. */
export function isLocation(value: string): boolean {
  return /^(?:(?:~|\.\.?)\/|\/[a-z.]+\/|\/Users\/|[A-Za-z]:\\|[a-z]+:\/\/|arn:)|^[\w./-]+\.(?:json|ya?ml|pem|txt|md|[jt]sx?|py|go)(?::\d+)?$/.test(
    value,
  );
}

const KEYWORD =
  /^(?:str(?:ing)?|text|bytes|int(?:eger)?|number|bool(?:ean)?|any|unknown|object|varchar|true|false|yes|no|on|off|null|nil|none|undefined|await|new|async|function|lambda|required|optional|empty|missing|unset|value|inherit|include|omit|same-origin|read|write|bearer|basic)$/i;
/** A call, an index, a generic type or a member of something. */
const EXPRESSION =
  /^[!&*@$(]*[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]\w*)*(?:!?\(|\[|<[A-Za-z])|^[!&*$]*[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]+\d{0,2})+!?$|^(?:process\.env|os\.environ)\b|^[([{]|^[&*](?:str|string)$/;
/** `userPassword`, `API_KEY`: a variable that holds the secret. */
const SECRET_NAME =
  /^[A-Za-z_]*(?:[Pp]assword|PASSWORD|[Tt]oken|TOKEN|Key|_key|KEY|Secret(?:Str)?|_secret|SECRET|pwd|[Hh]ash(?:ed)?)$/;

/** Whether an unquoted value is source code. */
export function isCode(value: string): boolean {
  return KEYWORD.test(value) || EXPRESSION.test(value) || SECRET_NAME.test(value);
}
