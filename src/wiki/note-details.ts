// What a line keeps of its notes, whether or not the model wrote it: the agent is given lines by file and by symptom.

import { showsSymptom } from "../text/symptoms.ts";
import { type Guard, lackedBy, mergeGuards } from "./guards.ts";
import { detailsOf, withDetails } from "./notes.ts";
import { findLabels, renderLabels, stripLabels } from "./sources.ts";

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
