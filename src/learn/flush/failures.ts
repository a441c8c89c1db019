// What flush is shown of failed commands, and how far a note may rest on that. Output is untrusted: anyone who can make
// a command print can write it.

import path from "node:path";
import { clip, frame, oneLine } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import { provesQuote } from "../../text/quotes.ts";
import { rank } from "../../text/rank.ts";
import { showsSymptom, symptomKey } from "../../text/symptoms.ts";
import { detailsOf } from "../../wiki/notes.ts";
import { type KnownLine, readKnownLines, symptomShown } from "../failures/known.ts";
import type { ShownFailure } from "../failures/ledger.ts";
import { type Passage, type Proposal, whoSaid } from "./prove.ts";

/**
 * `cures` are the lines of the wiki that may already give one. `text` is all of it for the request, and `passages` for
 * the checks of a note.
 */
type Evidence = { failures: ShownFailure[]; cures: string[]; text: string[]; passages: Passage[] };

/** A cure often shares only one word with its failure, such as "test", so the model is given many to choose from. */
const MAX_CURES = 16;
const MAX_CURES_A_FAILURE = 8;
const MAX_CURE_CHARS = 500;
/** In a code span: a program with arguments, a variable that is set, or a script. */
const COMMAND_IN_CODE = /^(?:\w+=|[a-z$~./][\w$~./@-]* |\.{0,2}\/\S+$|\S+\.(?:sh|ps1|bat|exe)$)/;
/** In prose: a well-known program with its next word, a script or an address. */
const COMMAND_IN_PROSE =
  /\b(?:sudo|curl|wget|rm|chmod|ssh|bash|sh|npx|bunx|pip3?|brew|apt(?:-get)?|(?:npm|pnpm|yarn|bun|git|docker|cargo) (?:install|add|run|exec|push|reset|clean)) [^\s`]*[^\s`.,;]|https?:\/\/[^\s`]*[^\s`.,;)]|\S+\.sh\b/g;
const ORDER_TO_RUN = /(?:\b(?:run|running|execute)|запус\S+|выполн\S+) $/i;

/** A failure whose symptom the wiki has is left out, unless it comes with a fix that the line lacks. */
export function gatherEvidence(project: Project, all: ShownFailure[]): Evidence {
  const lines = all.length > 0 ? readKnownLines(project, all.map(describe)) : [];
  const isKnown = ({ key, line }: ShownFailure): boolean => {
    const fixes = all.flatMap((other) => (other.key === key ? other.steps.slice(-1) : []));
    const mentionsFix = ({ text }: KnownLine): boolean => fixes.every((fix) => text.includes(fix));
    return lines.some((known) => symptomShown(known, line) && mentionsFix(known));
  };
  const failures = all.filter((failure) => !isKnown(failure));
  const claims = lines.map(({ file, text }) => ({
    path: path.basename(file),
    text: clip(oneLine(detailsOf(text).claim), MAX_CURE_CHARS),
  }));
  const share = Math.min(MAX_CURES_A_FAILURE, Math.ceil(MAX_CURES / failures.length));
  const likely = failures.flatMap((failure) => rank(claims, describe(failure)).found.slice(0, share));
  const cures = [...new Set(likely.map(({ text }) => text))];
  const framed = failures.map((failure) => frame("failure", show(failure), { sessions: String(failure.sessions) }));
  return {
    failures,
    cures,
    text: cures.length > 0 ? [...framed, frame("cures", cures.join("\n"))] : framed,
    passages: [...failures.map(describe), ...cures].map((text) => ({ role: "failure", text })),
  };
}

const describe = ({ command, line, steps }: ShownFailure): string => [command, line, ...steps].join("\n");

function show({ command, line, steps }: ShownFailure): string {
  const later = steps.map((step, index) => `${index === steps.length - 1 ? "Fix" : "Then"}: ${step}`);
  return [`Command: ${command}`, `Output: ${line}`, ...later].join("\n");
}

/** The proposal as far as the dialogue or a failure bears it out. Undefined where neither does. */
export function withinEvidence(proposal: Proposal, messages: Passage[], evidence: Evidence): Proposal | undefined {
  const { failures, cures } = evidence;
  const isSaid = whoSaid(proposal.quote, messages).length > 0;
  if (failures.length === 0) return isSaid ? proposal : undefined;
  const usersWords = messages.filter(({ role }) => role === "user").map(({ text }) => text);
  const outputs = failures.map(({ line }) => line);
  const vouched = [...failures.flatMap(({ command, steps }) => [command, ...steps]), ...cures, ...usersWords];
  const unrun = commandsIn(proposal.text, outputs).filter((command) => !holds(vouched, command));
  if (unrun.some((command) => holds(outputs, command))) return undefined;
  const isReal = outputs.some((line) => showsSymptom(line, proposal.symptom));
  if (isSaid) {
    // A person pastes an error, and an agent sets it as code. Its other words are a paraphrase.
    const verbatim = [...usersWords, ...messages.flatMap(({ text }) => text.match(/`[^`]+`/g) ?? [])];
    const keepsSymptom = isReal ? unrun.length === 0 : holds(verbatim, proposal.symptom);
    return keepsSymptom ? proposal : { ...proposal, symptom: "" };
  }
  const quoted = failures.find((failure) =>
    [show(failure), failure.line].some((text) => provesQuote(text, proposal.quote)),
  );
  if (!quoted || unrun.length > 0) return undefined;
  const symptom = isReal ? proposal.symptom : quoted.symptom;
  return { ...proposal, kind: "gotcha", symptom, corrects: [], run: [], edit: [] };
}

const holds = (texts: string[], words: string): boolean =>
  texts.some((text) => ` ${symptomKey(text)} `.includes(` ${symptomKey(words)} `));

/** An error's message is no command, though it may start in lower case. */
function commandsIn(text: string, outputs: string[]): string[] {
  const isMessage = (span: string): boolean =>
    !/[|;&$]/.test(span) && outputs.some((line) => line.replace(/^.*?: /, "").startsWith(span));
  const spans = [...text.matchAll(/`([^`]+)`/g)].flatMap(({ 1: span = "", index }) => {
    const isOrdered = ORDER_TO_RUN.test(text.slice(0, index));
    return isOrdered || (COMMAND_IN_CODE.test(span) && !isMessage(span)) ? span : [];
  });
  return [...spans, ...(text.match(COMMAND_IN_PROSE) ?? [])];
}
