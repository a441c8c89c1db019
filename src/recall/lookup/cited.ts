// The paths, names and messages that a block cites, as terms.

import { citationsIn } from "../../text/citations.ts";
import { folderTerm, nameTerm, pathTerm, quoteTerms } from "../../text/words.ts";
import type { Block } from "../../wiki/article.ts";

const WIKILINK_OR_URL = /\[\[[^\]]*\]\]|\b\w{2,8}:\/\/\S+/g;
const PATH_CHARACTERS = /[\p{L}\p{N}_@$./-]+/gu;
/** As in `/api/users`: an address on a server, not a folder. */
const ROUTE = /^\/[^.]*$/;
const BUILD_FILE = /\b[A-Z][a-z]+file\b/g;
const CLASS_NAME = /^[A-Z][a-z]{3,}$/;
const QUOTATION = /["“«][^"“”«»]+["”»]/g;

/** A path counts wherever it stands. A plain word is a name only in a code span. */
export function citedIn({ words, spans }: Block): Set<string> {
  const code = spans.map(({ text }) => text);
  const runs = words.replace(WIKILINK_OR_URL, " ").match(PATH_CHARACTERS) ?? [];
  const paths = runs.map((run) => run.replace(/\.$/, "")).filter((run) => /[./]/.test(run));
  const citations = [...code, ...paths].filter((text) => !ROUTE.test(text)).flatMap(citationsIn);
  const quotations = words.match(QUOTATION)?.map((quotation) => quotation.slice(1)) ?? [];
  return new Set([
    ...citations.map(({ kind, key }) => (kind === "path" ? pathTerm(key) : nameTerm(key))),
    ...(words.match(BUILD_FILE) ?? []).map(pathTerm),
    ...code.filter((text) => CLASS_NAME.test(text)).map(nameTerm),
    ...[...code, ...quotations].flatMap((text) => text.split(": ").flatMap(quoteTerms)),
  ]);
}

/** For a path's term, those of the folders that it lies in or names. */
export function foldersOf(term: string): string[] {
  const segments = term.startsWith("/") ? term.slice(1).split("/") : [];
  return segments.flatMap((name, last) =>
    name.includes(".", 1) ? [] : folderTerm(segments.slice(0, last + 1).join("/")),
  );
}
