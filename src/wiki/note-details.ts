// What a line keeps of its notes, whether or not the model wrote it: the agent is given lines by file and by symptom.

import { lettersOf } from "../base/text.ts";
import { type Guard, lackedBy, mergeGuards } from "./guards.ts";
import { detailsOf, withDetails } from "./notes.ts";
import { findLabels, renderLabels, stripLabels } from "./sources.ts";

/** `origins` are Markdown: an imported note's commit, or the link to its document. */
export type Kept = { symptom?: string; files: string[]; guards?: Guard[]; origins: string[] };

/** A paragraph's text, without sources, with whatever it lacks put before its labels. */
export function withKept(text: string, kept: Kept | undefined): string {
  if (!kept) return text;
  const own = detailsOf(stripLabels(text).trimEnd());
  const code = text.split("`").filter((_, index) => index % 2 === 1);
  const lacksSymptom = !code.some((span) => lettersOf(span).includes(lettersOf(kept.symptom ?? "")));
  const symptom = own.symptom ?? (lacksSymptom ? kept.symptom : undefined);
  const files = kept.files.filter((file) => !code.includes(file));
  const origins = kept.origins.filter((origin) => !text.includes(origin));
  const guards = mergeGuards(own.guards, kept.guards ?? []);
  const hasGuards = lackedBy(own.guards, guards).length === 0;
  if (symptom === own.symptom && hasGuards && files.length + origins.length === 0) return text;
  const origin = [own.origin, ...origins].filter(Boolean).join(", ");
  const words = withDetails({ claim: own.claim, symptom, files: [...own.files, ...files], guards, origin });
  return `${words} ${renderLabels(findLabels(text))}`.trimEnd();
}

/** A line that is written anew keeps its old symptom and files, unless its notes bring others. */
export function inherit(kept: Kept | undefined, oldWords: string): Kept {
  const { symptom, files } = detailsOf(oldWords);
  return {
    symptom: kept?.symptom ?? symptom,
    files: kept?.files.length ? kept.files : files,
    guards: kept?.guards,
    origins: kept?.origins ?? [],
  };
}
