// Enough of the shell's grammar to tell which programs a command line runs, and on what. Nothing is expanded.
import path from "node:path";

const HEREDOC = /<<-?\s*(["']?)(\w+)\1([^\n]*)\n(?:[\s\S]*?\n)??[ \t]*\2(?=\n|$)/g;
const TOKEN =
  /(?<skip>#[^\n]*|\d*>&\d+|\\\n)|(?<write>&?>+)|(?<end>[|&;()\n`])|(?:[^\s|&;()<>`"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+/gs;
const QUOTING = /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/gs;
/** Words that may stand before the program. */
const PREFIX = /^(?:\w+=.*|sudo|env|time|command|if|then|else|do|done|fi|[!{}$])$/s;

/** Each simple command as its words, the program's bare name first. Any redirection of output is the word `>`. */
export function splitCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of line.replace(HEREDOC, "$3").matchAll(TOKEN)) {
    const { skip, write, end } = token.groups ?? {};
    if (end) commands.push([]);
    else if (!skip) commands.at(-1)?.push(write ? ">" : token[0].replace(QUOTING, "$1$2$3"));
  }
  return commands.flatMap((words) => {
    const start = words.findIndex((word) => !PREFIX.test(word));
    return start < 0 ? [] : [[path.basename(words[start] ?? ""), ...words.slice(start + 1)]];
  });
}
