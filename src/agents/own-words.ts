// Which words of a prompt are the person's. Clients, wrapper apps and other agents all write in the user's role, and
// most transcripts do not mark them. What gives a machine away is a banner, or a block in tags.
import { groupBy } from "../base/lists.ts";

/** The prompt less all that is not the person's for certain. Empty where none of it is. */
export function ownWords(prompt: string): string {
  return setBlocksAside(withoutMachines(prompt)).own;
}

/** How a message starts that is a machine's from end to end. */
const NOTICES = [
  // Another agent's, as in "A peer session sent a message while you were working:"
  /^(?!the user\b).{1,80} sent (?:you )?a message(?: while you were working)?:\s*\n/i,
  /^[^\w\n]*(?:new |incoming )?message from (?:an? |another |your )?(?:teammate|agent|peer|session)\b.{0,60}[:\]]/i,
  /^(?:Activity was observed in the bound conversation:|\[SYSTEM (?:NOTIFICATION|MESSAGE|NOTE)\b)/,
  /^<(?:local-command-[a-z]+|bash-[a-z-]+|(?:task|agent|bash|shell)-notification|background-task)\b/,
  /^<(?:tick>|channel source=|terminal name=|browser tabGroupId=|cross-session-message)/,
  /^[A-Z][\w:|*]* (?:[\w ]{1,20} )?hook (?:feedback|blocking error|additional context|success|stopped continuation)\b/,
  /^(?:\[Request interrupted[^\]]*\]|\[Image[^\]]*\]|Warmup|Tool loaded\.|Continue from where you left off\.)$/,
  /^(?:Caveat: The messages below|This session is being continued from a previous|Base directory for this skill:)/,
  /^(?:Unknown (?:slash command|skill): |Operation (?:stopped|blocked) by hook|Background (?:agent|command) ")/,
];
/** A wrapper may put the person's own words in tags too. */
const PERSONS_TAG = /^(?:user|human)[_-](?:query|input|message|prompt|request|memory-input)$|^pasted_content$/i;
const MACHINES_TAG =
  /^(?:system[_-]?(?:instruction|reminder|prompt|message|not|context|directive)|ide_|(?:teammate|agent|peer|cross-session)[_-]message)|[_-]hook$|_(?:instructions?|context)$/i;
/** These could be a page's elements too, so they count only at the start of a line. */
const LIKELY_MACHINES_TAG = /^system$|[_-](?:instructions?|reminders?|context|notifications?|preamble)$/i;
/** The line that announces a block. */
const BANNER = /^[^\n]{0,80}\b(?:message|teammate|agent|session|system|notification)\b[^\n]{0,80}[:\]=*-]\s*$/i;
/** A machine addresses the agent, and so speaks of the person as a third. */
const ASIDE = /^.*\bnot (?:typed by |from )?your user\b.*$/gim;

/**
 * Takes out what is a machine's for certain, wherever it stands: "<system_instruction>…</system_instruction> Fix it"
 * leaves "Fix it". `wasTyped` says that the client vouches for the keyboard, so that the text is no notice.
 */
export function withoutMachines(prompt: string, wasTyped = false): string {
  const isNotice = (text: string): boolean => !wasTyped && NOTICES.some((notice) => notice.test(text.trim()));
  const { between, blocks } = cutAtBlocks(prompt, ({ name, startsLine }) => {
    return MACHINES_TAG.test(name) || (startsLine && LIKELY_MACHINES_TAG.test(name));
  });
  const rest = between.map((part, index) => {
    const isBanner = index === 0 && blocks.length > 0 && BANNER.test(part.trim()) && /\n\s*$/.test(part);
    return isBanner ? "" : index > 0 ? part.replace(ASIDE, "") : part;
  });
  const words = joinParts(rest);
  if (isNotice(prompt) || isNotice(words)) return "";
  const wrapped = cutAtBlocks(words, ({ name }) => PERSONS_TAG.test(name));
  return wrapped.between
    .map((part, index) => part + (wrapped.blocks[index]?.inside ?? ""))
    .join("")
    .trim();
}

/** Both people and wrappers head a part of a prompt so. Where there are no other words, it is the person's. */
const HEADING_TAG = /^(?:context|instructions?|rules|guidelines|policy|preamble|memory|environment|reminder)$/i;
const PROSE = /[^\s<>]\s+[^\s<>]+\s+[^\s<>]|[\u3040-\u9fff]/;

/** `aside` are the blocks that a person may have pasted, or an unknown wrapper added. They inform, but are no one's word. */
export function setBlocksAside(text: string): { own: string; aside: string[] } {
  const isCoined = ({ name, startsLine, endsLine, inside }: Block): boolean =>
    (startsLine && endsLine && /[_-]/.test(name)) || (name.includes("_") && PROSE.test(inside.slice(0, 200)));
  const isHeaded = (block: Block): boolean => block.startsLine && HEADING_TAG.test(block.name);
  const widest = cutAtBlocks(text, (block) => isCoined(block) || isHeaded(block));
  const { between, blocks } = joinParts(widest.between) ? widest : cutAtBlocks(text, isCoined);
  return { own: joinParts(between), aside: blocks.map(({ whole }) => whole) };
}

/** An element with its tags. `startsLine` also holds straight after another. */
type Block = { name: string; whole: string; inside: string; startsLine: boolean; endsLine: boolean };

/** Code, in which a tag is only text; or an opening tag. */
const CODE_OR_TAG = /```[\s\S]*?```|`[^`\n]*`|<([a-z][\w:-]*)(?:\s[^<>]*)?>/gi;
const CLOSING_TAG = /<\/([a-z][\w:-]*)(?:\s[^<>]*)?>/gi;
const LOOK_AROUND_CHARS = 40;

/** `between` has the text before each wanted block, and then the text after the last. */
function cutAtBlocks(text: string, isWanted: (block: Block) => boolean): { between: string[]; blocks: Block[] } {
  const closings = groupBy([...text.matchAll(CLOSING_TAG)].reverse(), ([, name]) => name);
  const between: string[] = [];
  const blocks: Block[] = [];
  let from = 0;
  const scanner = new RegExp(CODE_OR_TAG);
  for (let tag = scanner.exec(text); tag; tag = scanner.exec(text)) {
    const [, name = ""] = tag;
    const later = closings.get(name) ?? [];
    while ((later.at(-1)?.index ?? Infinity) < scanner.lastIndex) later.pop();
    const closing = later.at(-1);
    if (!closing) continue;
    const end = closing.index + closing[0].length;
    const before = text.slice(Math.max(from, tag.index - LOOK_AROUND_CHARS), tag.index);
    const block = {
      name,
      whole: text.slice(tag.index, end),
      inside: text.slice(scanner.lastIndex, closing.index),
      startsLine: /(?:^|\n)[ \t]*$/.test(before),
      endsLine: /^[ \t]*(?:[\r\n<]|$)/.test(text.slice(end, end + LOOK_AROUND_CHARS)),
    };
    if (!isWanted(block)) continue;
    between.push(text.slice(from, tag.index));
    blocks.push(block);
    from = scanner.lastIndex = end;
  }
  return { between: [...between, text.slice(from)], blocks };
}

function joinParts(parts: string[]): string {
  return parts
    .map((part) => part.trim())
    .filter(Boolean)
    .join("\n\n");
}
