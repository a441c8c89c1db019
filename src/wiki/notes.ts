// The notes of an entry, one list item each.
import { oneLine, stripControls } from "../base/text.ts";

export const NOTE_KINDS = ["decision", "gotcha", "pattern", "fact", "todo"] as const;
export const NOTE_STATUSES = ["confirmed", "unverified", "planned"] as const;

export type Note = {
  kind: (typeof NOTE_KINDS)[number];
  status: (typeof NOTE_STATUSES)[number];
  /** The user said it, as against the assistant. */
  byUser: boolean;
  text: string;
};

/** Text from a model or a transcript, made unable to open a comment or an anchor, and so to forge a mark. */
export function escapeMarks(text: string): string {
  return text.replace(/<(?=!--\s*(?:cwm|curated)|a\s+id=)/gi, "&lt;").replace(/(`+)[^`]*?\1|<!--/g, (match) => {
    return match === "<!--" ? "&lt;!--" : match;
  });
}

export function renderNote({ kind, status, byUser, text }: Note): string {
  const tags = [byUser && "user", status !== "confirmed" && status].filter(Boolean).join(", ");
  return `- **${kind[0]?.toUpperCase()}${kind.slice(1)}**${tags && ` (${tags})`}: ${escapeMarks(oneLine(text))}`;
}

/** What opens each note's first line. */
export const NOTE_START = /^(?:[-*+]|\d+[.)])[^\S\n]+/m;

export function parseNotes(body: string): Note[] {
  const items = stripControls(body)
    .split(NOTE_START)
    .map((item) => item.replace(/\s+/g, " ").trim());
  return items.filter(Boolean).map((item) => {
    const match = /^[*_]{2}(\w+):?[*_]{2} ?(?:\(([\w, ]*)\))?:? (.*)/.exec(item);
    const kind = NOTE_KINDS.find((name) => name === match?.[1]?.toLowerCase());
    const tags = (kind && match?.[2]?.toLowerCase()) || "";
    return {
      kind: kind ?? "fact",
      status: NOTE_STATUSES.find((status) => tags.includes(status)) ?? "confirmed",
      byUser: tags.includes("user"),
      text: (kind && match?.[3]) || item,
    };
  });
}
