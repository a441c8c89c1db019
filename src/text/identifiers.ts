// The exact names in a text: identifiers, paths, flags, commits and addresses. A model may repeat these, never invent them.

const TOKEN = /[\p{L}\p{N}_$@./\\-]+/gu;
const CODE = /(`+)([^`]+)\1/g;
const COMMIT = /^(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}$/;
const FILE = /^[\w@./\\-]*[\w-]{2}\.[a-z][a-z\d]{0,4}$/i;
/** In prose, two humps after a capital are as likely a product, such as GitHub. */
const IN_PROSE = /^[a-z]{2,}[A-Z][a-z]|^(?:[A-Z][a-z]+){3}|\w_\w|^--\w|\/.*\//;
const IN_CODE = /[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\w_\w|^--\w|\w\/|\/\w/;
const NOT_A_PATH = /^[\d/]+$|^\p{L}+(?:\/\p{L}+)+$|^\w+\.(?:js|NET)$/u;

/** `Policy.nextDelay()` gives `nextDelay`. A plain word is no name, even in a code span. */
export function namesIn(text: string): string[] {
  const inCode = tokensOf(codeIn(text)).filter((token) => isName(token, IN_CODE));
  const inProse = tokensOf(text).filter((token) => isName(token, IN_PROSE) && !NOT_A_PATH.test(token));
  return [...new Set([...inCode, ...inProse])];
}

/** All words in a text's code spans. */
export function codeWordsIn(text: string): string[] {
  return codeIn(text).match(/\p{L}{3,}/gu) ?? [];
}

/** Those of the names that the evidence lacks, in any letter case. */
export function missingFrom(evidence: string, names: string[]): string[] {
  const known = evidence.normalize("NFC").toLowerCase();
  return names.filter((name) => !known.includes(name.normalize("NFC").toLowerCase()));
}

function codeIn(text: string): string {
  return [...text.matchAll(CODE)].map(([, , code]) => code).join(" ");
}

function tokensOf(text: string): string[] {
  return (text.match(TOKEN) ?? []).flatMap((found) => {
    const token = found.replace(/^(?:\.{0,2}\/\/?|[_$]+)|[._/-]+$/g, "");
    const isPath = token.includes("/") || (FILE.test(token) && !/\.[A-Z]/.test(token));
    return isPath ? token : token.split(".");
  });
}

function isName(token: string, shape: RegExp): boolean {
  return shape.test(token) || COMMIT.test(token) || FILE.test(token);
}
