// The notes of an entry, one list item each.

import { oneLine, stripControls } from "../base/text.ts";
import { showsSymptom } from "../text/symptoms.ts";
import { type Guard, lackedBy, mergeGuards, renderGuard, splitGuards } from "./guards.ts";
import { findLabels, renderLabels, stripLabels } from "./sources.ts";

export const NOTE_KINDS = ["decision", "gotcha", "pattern", "fact", "todo", "rule"] as const;
export const NOTE_STATUSES = ["confirmed", "unverified", "planned"] as const;

/** An entry, or one note of it. */
export type NoteRef = { id: string; number?: number };

export type Note = {
  /** A `rule` is a standing order that the user gave. */
  kind: (typeof NOTE_KINDS)[number];
  status: (typeof NOTE_STATUSES)[number];
  /** The user said it, as against the assistant. */
  byUser: boolean;
  /** It may end with a symptom, files and guards: see `withDetails`. */
  text: string;
  /** The earlier notes that this one shows to be wrong. */
  corrects?: NoteRef[];
  /** The fingerprints of the lines that it shows to be wrong, and that came from no note. */
  correctsLines?: string[];
  /** Its guard is so broad that it waits for review. As in "9 of 20 sessions", or "every call". */
  wouldStop?: string;
  /** The words of the dialogue that bear it out. No log holds them. */
  quote?: string;
  /** The user's message says "never", so they may want a firmer guard. No log holds this either. */
  saidNever?: boolean;
};

/**
 * A note's or a line's text in its parts. `symptoms` are how a trap shows itself, and `files` are those that it is about.
 * `origin` is Markdown: the commits and documents that an imported line came from.
 */
export type Details = { claim: string; symptoms: string[]; files: string[]; guards?: Guard[]; origin?: string };

const DETAILS =
  /(?:\sSymptoms?:\s((?:`[^`]+`(?:,\s)?)+)\.)?(?:\sFiles?:\s((?:`[^`]+`(?:,\s)?)+)\.)?(?:\sFrom:\s((?:commit\s|\[).+)\.)?$/;

/** As in "Claim. Symptom: `text`. Files: `a`, `b`." Code spans keep them from Markdown, and from formatters. */
export function withDetails({ claim, symptoms, files, guards = [], origin }: Details): string {
  const list = (name: string, items: string[]): string =>
    items.length > 0 ? `${name}${items.length > 1 ? "s" : ""}: \`${items.join("`, `")}\`.` : "";
  const quotable = symptoms.map((symptom) => oneLine(symptom.replaceAll("`", "")));
  const parts = [
    claim,
    list("Symptom", quotable),
    list("File", files),
    ...guards.map(renderGuard),
    origin && `From: ${origin}.`,
  ];
  return parts.filter(Boolean).join(" ");
}

export function detailsOf(words: string): Required<Pick<Details, "guards">> & Details {
  const { rest: text, guards } = splitGuards(words);
  const match = DETAILS.exec(text);
  const [symptoms = [], files = []] = [1, 2].map((group) =>
    [...(match?.[group] ?? "").matchAll(/`([^`]+)`/g)].map(([, item = ""]) => item),
  );
  return { claim: text.slice(0, match?.index), symptoms, files, guards, origin: match?.[3] };
}

/** Text from a model or a transcript, made unable to open a comment or an anchor, and so to forge a mark. */
export function escapeMarks(text: string): string {
  return text.replace(/<(?=!--\s*(?:cwm|curated)|a\s+id=)/gi, "&lt;").replace(/(`+)[^`]*?\1|<!--/g, (match) => {
    return match === "<!--" ? "&lt;!--" : match;
  });
}

export function renderNote({ kind, status, byUser, text, corrects = [], correctsLines = [], wouldStop }: Note): string {
  const corrections = [
    ...corrects.map(({ id, number }) => `corrects ${id}${number ? ` note ${number}` : ""}`),
    ...correctsLines.map((print) => `corrects line ${print}`),
  ];
  const all = [
    byUser && "user",
    status !== "confirmed" && status,
    ...corrections,
    wouldStop && `would stop ${wouldStop}`,
  ];
  const tags = all.filter(Boolean).join(", ");
  const name = allowedKind(kind, byUser);
  return `- **${name[0]?.toUpperCase()}${name.slice(1)}**${tags && ` (${tags})`}: ${escapeMarks(oneLine(text))}`;
}

/** What opens each note's first line. */
export const NOTE_START = /^(?:[-*+]|\d+[.)])[^\S\n]+/m;

export function parseNotes(body: string): Note[] {
  const items = stripControls(body)
    .split(NOTE_START)
    .map((item) => item.replace(/\s+/g, " ").trim());
  return items.filter(Boolean).map(parseNote);
}

function parseNote(item: string): Note {
  const [, name = "", written = "", text] = /^[*_]{2}(\w+):?[*_]{2} ?(?:\(([\w, ]*)\))?:? (.*)/.exec(item) ?? [];
  const kind = NOTE_KINDS.find((each) => each === name.toLowerCase());
  if (!kind || !text) return { kind: "fact", status: "confirmed", byUser: false, text: item };
  const tags = written.toLowerCase();
  const byUser = tags.includes("user");
  const corrects = [...tags.matchAll(/corrects ([0-9a-f]{8})(?: note (\d+))?/g)].map(([, id = "", number]) =>
    number ? { id, number: Number(number) } : { id },
  );
  const [wouldStop] = /(?<=would stop )[^,]+/.exec(tags) ?? [];
  const correctsLines = tags.match(/(?<=corrects line )[0-9a-f]+/g);
  return {
    kind: allowedKind(kind, byUser),
    status: NOTE_STATUSES.find((status) => tags.includes(status)) ?? "confirmed",
    byUser,
    text,
    ...(wouldStop && { wouldStop }),
    ...(corrects.length > 0 && { corrects }),
    ...(correctsLines && { correctsLines }),
  };
}

/** Only the user's own words make a rule. */
function allowedKind(kind: Note["kind"], byUser: boolean): Note["kind"] {
  return kind === "rule" && !byUser ? "decision" : kind;
}

// What a line keeps of its notes, whether or not the model wrote it: the agent is given lines by file and by symptom.

/** `origins` are Markdown: an imported note's commit, or the link to its document. */
export type Kept = { symptoms: string[]; files: string[]; guards?: Guard[]; origins: string[] };

/** Of more, a line keeps the newest. */
const MAX_SYMPTOMS = 3;

/** A paragraph's text, without sources, with whatever it lacks put before its labels. */
export function withKept(text: string, kept: Kept | undefined): string {
  if (!kept) return text;
  const own = detailsOf(stripLabels(text).trimEnd());
  const code = text.split("`").filter((_, index) => index % 2 === 1);
  const symptoms = kept.symptoms.filter((symptom) => !hasSymptom(own.symptoms, symptom));
  const files = kept.files.filter((file) => !code.includes(file));
  const origins = kept.origins.filter((origin) => !text.includes(origin));
  const guards = mergeGuards(own.guards, kept.guards ?? []);
  const hasGuards = lackedBy(own.guards, guards).length === 0;
  if (hasGuards && symptoms.length + files.length + origins.length === 0) return text;
  const origin = [own.origin, ...origins].filter(Boolean).join(", ");
  const words = withDetails({
    claim: own.claim,
    symptoms: [...own.symptoms, ...symptoms].slice(-MAX_SYMPTOMS),
    files: [...own.files, ...files],
    guards,
    origin,
  });
  return `${words} ${renderLabels(findLabels(text))}`.trimEnd();
}

/** Whether a line with these symptoms is given wherever that one shows. */
export function hasSymptom(symptoms: string[], symptom: string): boolean {
  return symptoms.some((own) => own === symptom || showsSymptom(symptom, own));
}

/** A line that is written anew keeps its old symptoms and files, unless its notes bring others. */
export function inherit(kept: Kept | undefined, oldWords: string): Kept {
  const { symptoms, files } = detailsOf(oldWords);
  return {
    symptoms: kept?.symptoms.length ? kept.symptoms : symptoms,
    files: kept?.files.length ? kept.files : files,
    guards: kept?.guards,
    origins: kept?.origins ?? [],
  };
}
