// What code makes of a note that the model proposes. Nothing in it is believed that the excerpt does not bear out.

import * as z from "zod";
import type { Role } from "../../agents/transcript.ts";
import { lettersOf, oneLine } from "../../base/text.ts";
import { mayBeAbout } from "../../text/negation.ts";
import { findQuote, provesQuote } from "../../text/quotes.ts";
import { takeGuards } from "../../wiki/guards.ts";
import { NOTE_KINDS, NOTE_STATUSES, type Note, withDetails } from "../../wiki/notes.ts";

/** A message of a conversation, a part of an imported document, or what flush was shown of a failure. */
export type Passage = { role: Role | "document" | "failure"; text: string; id?: string };

const MAX_FILES = 3;
const MAX_SYMPTOM_CHARS = 200;

export const proposalSchema = z.object({
  kind: z.enum(NOTE_KINDS),
  status: z.enum(NOTE_STATUSES),
  text: z.string().min(1).max(2000),
  quote: z.string(),
  files: z.array(z.string()).default([]),
  symptom: z.string().default(""),
  corrects: z.array(z.number()).default([]),
  run: z.array(z.string()).default([]),
  edit: z.array(z.string()).default([]),
});
export type Proposal = z.infer<typeof proposalSchema>;

export function whoSaid(quote: string, messages: Passage[]): Passage[] {
  return messages.filter(({ text }) => provesQuote(text, quote));
}

/** The note, for a proposal whose quote has been found. `invented`: it has a name that is known from nowhere. */
export function toNote(proposal: Proposal, messages: Passage[], invented: boolean): Note {
  const { kind, status, text, quote } = proposal;
  const usersWords = whoSaid(quote, messages).filter(({ role }) => role === "user" || role === "command");
  const byUser = usersWords.length > 0 && !invented;
  const statedByUser = byUser && usersWords.some((message) => mayBeAbout(text, message.text));
  const details = { symptoms: findSymptom(proposal.symptom, messages), files: findTouched(proposal.files, messages) };
  return {
    kind: kind === "rule" && !statedByUser ? "decision" : kind,
    status: invented ? "unverified" : status,
    byUser,
    text: takeGuards(withDetails({ claim: claimOf(text), ...details })).rest,
    quote,
  };
}

/** Where all that the model wrote is a guard, its words stay as prose: "Never run `make clean`." */
function claimOf(text: string): string {
  const { rest } = takeGuards(oneLine(text));
  return lettersOf(rest) ? rest.trim() : oneLine(text).replace(":", "");
}

function findSymptom(symptom: string, messages: Passage[]): string[] {
  const isSaid = symptom.length <= MAX_SYMPTOM_CHARS && messages.some(({ text }) => findQuote(text, symptom) >= 0);
  return isSaid ? [symptom] : [];
}

/** A file may be given by the end of its path, where that names only one. */
function findTouched(files: string[], messages: Passage[]): string[] {
  const edits = messages.filter(({ role, text }) => role === "edit" && !/[`\n]/.test(text));
  const touched = [...new Set(edits.map(({ text }) => text))];
  const found = files.flatMap((given) => {
    const file = given.replaceAll("`", "").replace(/^\.\//, "");
    const ends = touched.includes(file) ? [file] : touched.filter((each) => each.endsWith(`/${file}`));
    return ends.length === 1 ? ends : [];
  });
  return [...new Set(found)].slice(0, MAX_FILES);
}
