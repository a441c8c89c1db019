// The names that a source file defines, by patterns that fit most languages.

import fs from "node:fs";

const MAX_READ_BYTES = 200_000;
const MAX_NAMES = 150;

const MODIFIERS = "(?:(?:export|default|public|private|protected|static|final|abstract|async|pub(?:\\(\\w+\\))?) )*";
/** A Go method has its receiver before its name. */
const KEYWORD =
  "(?:function\\*?|class|interface|type|enum|struct|trait|module|def|fn|fun|func(?: \\([^()\\n]*\\))?|(const|let|var|val))";
/** A name in a list of imports, as in `type Id,`, is not defined there. */
const DECLARED = `${KEYWORD} ([A-Za-z_]\\w{2,})\\b(?!,|$| as )( = (?:async )?(?:\\(|function))?`;
const CONSTANT = "([A-Z][A-Z\\d]*_\\w+) ?[:=]";
/** A method, or a function of a language that has no keyword for one. */
const BLOCK = "(?:[\\w<>[\\]*]+ )?([a-zA-Z]\\w*[A-Z_]\\w+)\\([^()\\n]*\\)[^;=()\\n]{0,60}\\{\\r?$";
const DEFINITION = new RegExp(`^([ \\t]{0,12})${MODIFIERS}(?:${DECLARED}|${CONSTANT}|${BLOCK})`, "gm");

/** `inner` names are variables inside a function, which many files have. `outer` are all the others. */
export function definedNames(file: string): { outer: string[]; inner: string[] } {
  const [outer, inner] = [new Set<string>(), new Set<string>()];
  for (const [, indent, variable, declared, holdsFunction, constant, block] of readStart(file).matchAll(DEFINITION)) {
    const isInner = indent && (constant || (variable && !holdsFunction));
    (isInner ? inner : outer).add(declared ?? constant ?? block ?? "");
  }
  return { outer: [...outer].slice(0, MAX_NAMES), inner: [...inner].slice(0, Math.max(0, MAX_NAMES - outer.size)) };
}

function readStart(file: string): string {
  if (/\.(?:md|txt|json|lock)$/i.test(file) || !fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return "";
  const bytes = Buffer.allocUnsafe(MAX_READ_BYTES);
  const descriptor = fs.openSync(file, "r");
  try {
    return bytes.toString("latin1", 0, fs.readSync(descriptor, bytes));
  } finally {
    fs.closeSync(descriptor);
  }
}
