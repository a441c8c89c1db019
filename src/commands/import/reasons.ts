// How likely a commit message is to give a reason that the code does not show.

const REVERT = /^(?:revert|roll ?back|back out|undo|откат)/i;
const FIX =
  /\b(?:(?:hot|bug)?fix(?:e[sd])?|work ?around|avoid|prevent|regression|race|deadlock|leak|crash|don't|do not|stop|never)\b|исправ|почин|фикс|обход/i;
const ROUTINE =
  /^(?:\w+ ?\()?(?:docs?|examples?|tests?|style|release|bump|merge|wip)(?:\b|_)|\b(?:typos?|spelling|lint|changelog|readme|jsdoc|review (?:comments|feedback))\b/i;
const FEATURE = /^(?:feat|add|chore|refactor|ci|build)\b/i;
const CAUSE =
  /\b(?:because|otherwise|due to|root cause|turn(?:s|ed) out|so that|caus(?:e[sd]|ing)|broke|breaks|silently|since|instead of|on purpose|deliberately)\b|потому|иначе|из-за|так как|оказалось|чтобы|причин/gi;
/** Trailers, ticket references, check lists and git's own words. */
const BOILERPLATE =
  /^(?:\w+(?:-\w+)+: .*|(?:fix(?:es)?|close[sd]?|resolves?|refs?|see):? +\S*(?:#|https?:)\S+|\s*[-*] \[.\].*|This reverts commit \w+\.?|\(cherry picked from.*|.*Generated with .*)$/gim;
const MIN_BODY_CHARS = 30;
const FULL_BODY_CHARS = 400;
const MAX_CAUSES = 3;

/** A message without the lines that say nothing of the change. */
export function withoutBoilerplate(message: string): string {
  const [subject = "", ...body] = message.trim().split("\n");
  const kept = body
    .join("\n")
    .replace(BOILERPLATE, "")
    .replace(/\n\s*\n/g, "\n\n");
  return `${subject}\n\n${kept.trim()}`.trim();
}

export const isRevert = (message: string): boolean => REVERT.test(message);

/** 0 for a message that is neither a revert nor says why it mends something. */
export function worthOf(message: string): number {
  const [subject = "", ...body] = message.split("\n");
  // A list tells what was done, and seldom why.
  const prose = body.filter((line) => !/^\s*(?:[-*#]|\s\S)/.test(line)).join("").length;
  const causes = new Set(message.toLowerCase().match(CAUSE)).size;
  const explains = causes > 0 || prose >= MIN_BODY_CHARS;
  const depth = Math.min(causes, MAX_CAUSES) + Math.min(prose / FULL_BODY_CHARS, 1);
  if (isRevert(subject)) return explains ? 4 + depth : 1;
  if (!explains || ROUTINE.test(subject)) return 0;
  if (FIX.test(subject)) return 1 + depth;
  return causes > 0 && !FEATURE.test(subject) ? depth : 0;
}
