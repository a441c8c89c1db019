import { placedShapesFor } from "./secrets-by-context.ts";
import { anyOf, isPlaceholder, looksRandom, type Secret, type Shape, sequence } from "./values.ts";

const KEY_BEGIN = /BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-{0,5}/;
const KEY_END = /-{4,5} ?END [A-Z\d ]{0,30}PRIVATE KEY/;
/** A line break in a key that is indented, quoted, commented out or escaped. */
const KEY_GAP = /(?:[\s"'+,>#*]|\\{1,4}[nr]){1,40}/;
const KEY_FIELDS = /(?:(?:\s|\\[nr]){1,40}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}){0,4}/;
const KEY_LINES = new RegExp(
  String.raw`[\w+/=]*(?:${KEY_GAP.source}[\w+/=]{16,}){0,999}(?:(?:\r?\n *|\\n)[\w+/=]{1,15}(?=$|[\r\n"\\…]|\.{3}))?`,
);
/** How PKCS#1, PKCS#8, EC, Ed25519 and OpenSSH keys start in base64. */
const KEY_MAGIC = /MII\w{3}IBA(?:AK|DAN)|MHcCAQEE|MIGHAgEAMB|MC4CAQAwBQ|b3BlbnNzaC1rZXk/;

/** Also the prefixes that secretlint knows, since it only finds a token of full length. */
const TOKEN_PREFIX = anyOf(
  "",
  /sk-|[sr]k_(?:live|test)_|whsec_|gsk_|xai-|pplx-|hf_|r8_|AIza|ya29\.|GOCSPX-|1\/\/0/,
  /gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt)-|npm_|pypi-|dckr_pat_|ATATT|sntry[su]_|lin_api_|ntn_|figd_/,
  /xox[abeoprs][-.]|xapp-|SG\.|shp(?:at|ca|pa|ss)_|glc_|glsa_|ops_ey|hv[sbr]\.|vc[piark]_|dapi(?=[a-f\d]{8})/,
  /do[opr]_v1_|sbp_|sb_secret_|tskey-|AGE-SECRET-KEY-/,
);
/** The start of a word, also after `\n` in a string or `%3D` in a URL. */
const WORD_START = /(?<![A-Za-z\d])|\\[nrt]|%[23][\dA-F]/;
/** Looks back for the word's start only after a prefix, which is several times faster than looking first. */
const TOKEN_START = new RegExp(`(?:${TOKEN_PREFIX.source})(?<=(?:${WORD_START.source})(?:${TOKEN_PREFIX.source}))`);
/** What is left of a token that was shortened in the middle. */
const TOKEN_TAIL = /(?:(?:\.{3}|…|\*{3,})[\w-]+)?/;

const SHAPES: Shape[] = [
  {
    kind: "private key",
    pattern: sequence("dg", KEY_BEGIN, /\s{0,9}((?:(?!BEGIN )[\s\S]){1,16000}?)\s{0,9}/, KEY_END),
    accepts: (body) => /[A-Za-z\d+/]{20}/.test(body) || looksRandom(body),
  },
  {
    // Its end is cut off.
    kind: "private key",
    pattern: sequence("dg", KEY_BEGIN, KEY_FIELDS, KEY_GAP, /(?=M[A-Z]\w|b3B|[\w+/]{16})/, group(KEY_LINES)),
  },
  {
    // Its start is cut off.
    kind: "private key",
    pattern: new RegExp(
      String.raw`${KEY_END.source}(?<=((?:[\w+/=]{16,}${KEY_GAP.source}){0,999}[\w+/=]+)(?!\+)${KEY_GAP.source}${KEY_END.source})`,
      "dg",
    ),
    accepts: (body) => body.length >= 16,
  },
  { kind: "private key", pattern: sequence("dg", KEY_MAGIC, KEY_LINES) },
  {
    kind: "encoded private key",
    pattern: /LS0tLS1CRUdJTi[\w+/=]+/dg,
    accepts: (value) => Buffer.from(value, "base64").includes("PRIVATE"),
  },
  {
    kind: "API token",
    pattern: sequence("dg", TOKEN_START, /[\w-]+(?:[.+/][\w-]{8,}){0,99}=*/, TOKEN_TAIL),
    accepts: hasGeneratedPart,
  },
  {
    kind: "AWS key ID",
    pattern: sequence("dg", /(?:A3T[A-Z\d]|A[KS]IA|A[GIN]PA|AIDA|AROA|ANVA)(?<![A-Z]{5})[A-Z\d]{6,16}\b/, TOKEN_TAIL),
    accepts: (value) => !value.endsWith("EXAMPLE") && (value.length >= 20 || /^AKIA|^ASIA.*\d/.test(value)),
  },
  { kind: "JWT", pattern: /eyJ(?:(?:hbGci|0eXAi|raWQi)[\w-]*|[\w-]{8,300}(?=\.eyJ))(?:\.{1,3}[\w-]+){0,4}/dg },
  { kind: "Telegram token", pattern: /:(?<=\d{8}:)(AA[\w-]{30,})/dg },
  {
    kind: "webhook URL",
    pattern: /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]+)/dg,
    accepts: (value) => looksRandom(value) && !/X{8}/.test(value),
  },
  {
    // A password may hold `@` or `/`, so it runs to the last `@`. `host:3000/@scope` is a port and a path.
    kind: "URL password",
    pattern:
      /:\/\/[^\s:/[]{0,100}:(?!\d{1,5}(?:[/?"'`),\\]|@sha))((?:(?!:\/\/)[^\s"`]){1,4000}|\S{1,100}?)@(?=[\w[$<{/])/dg,
  },
  { kind: "password", pattern: / (?:-u|--user) (["'])(?<=\bcurl\b.{0,300})[^\s:"']{0,100}:(.{1,300}?)\1/dg },
  { kind: "URL token", pattern: /:\/\/([\w%-]{20,300})(?::x-oauth-basic|:)?@/dg, accepts: looksRandom },
  {
    kind: "database password",
    pattern:
      /@(?:tcp|unix)\((?<=(?<![^\s"'`=(])\w{1,40}:((?:(?!@tcp|@unix)\S){1,2000})@\w+\()|:thin:\w+\/(\S{1,100})@/dg,
  },
  { kind: "bearer token", pattern: /\b[Bb]earer(?: +|%20)([\w.~+/|:%-]{7,}[\w=]=?)/dg, accepts: looksRandom },
  {
    kind: "cookie",
    pattern:
      /(?:cookie\\*["']?: ?|--cookie[ =]| -b (?=["']))\\*["']?([\w.-]{1,80}=(?:"[^\s"]+"|[^\s"'`;\\]+)(?:; ?[\w.-]{1,80}=(?:"[^\s"]+"|[^\s"'`;\\]*)){0,200})/dgi,
    accepts: (value) => value.split(";").some((pair) => !isPlaceholder(pair.slice(pair.indexOf("=") + 1))),
  },
];

/** The secrets that are known by their own form, such as keys, tokens and passwords in URLs, or by their place. */
export function findShaped(text: string): Secret[] {
  const found: Secret[] = [];
  for (const { kind, pattern, accepts } of [...SHAPES, ...placedShapesFor(text)]) {
    // Not `matchAll`, which copies the pattern: on short texts that costs more than the scan.
    for (let match = pattern.exec(text); match?.indices; match = pattern.exec(text)) {
      const [start, end] = match.indices.findLast(Boolean) ?? [0, 0];
      const value = text.slice(start, end);
      if (!isPlaceholder(value) && (accepts?.(value) ?? true)) found.push({ start, end, kind });
    }
  }
  return found;
}

function group(pattern: RegExp): RegExp {
  return new RegExp(`(${pattern.source})`);
}

/** Tells `npm_a8Kd02…` from `npm_config_registry`. */
function hasGeneratedPart(token: string): boolean {
  const parts = token.replace(TOKEN_PREFIX, "").split(/[_./-]/);
  return parts.some(
    (part) =>
      part.length >= 16 ||
      (part.length >= 4 && /\d[A-Za-z]|[a-z][A-Z]\w?[A-Z\d]|\d{6}/.test(part)) ||
      looksRandom(part),
  );
}
