// Whether a session may be captured. Doubt is not consent.
import path from "node:path";
import { configDir, readSettings, type Settings } from "../../agents/claude/settings.ts";
import { UserError } from "../../base/errors.ts";
import type { Env } from "../../base/process.ts";
import { type Capture, readCapture } from "../../project/config.ts";
import { lookupIn } from "../../project/project.ts";
import { type Location, settingsValue } from "../../project/root.ts";

/** It has one or the other. `doubt` is a sentence that says what could not be read. */
export type Consent = { capture?: Capture; doubt?: string };

const NAME = "CWM_CAPTURE";
/** In a settings file, with any value but a plain yes. */
const OPT_OUT = /CWM_CAPTURE["']?\s*:(?!\s*(?:["']?(?:1|true|yes|on|null)\b|""))/i;
/** Whatever stands between its words, and wherever it stands in the message. */
const OFF_THE_RECORD = /cwm[^a-z]{0,12}off[^a-z]{0,6}the[^a-z]{0,6}record/i;
/** The one mention that leaves no doubt, as in "What does cwm: off the record do?" */
const QUESTION = /\b(?:what|how) does\W+cwm\W+off\W+the\W+record\W+(?:do|mean|work)\?/gi;

/** Whether a prompt makes its session private. It needs no variable, so it works in every agent. */
export function isOffTheRecord(prompt: string): boolean {
  return OFF_THE_RECORD.test(prompt.normalize("NFKC").replace(QUESTION, ""));
}

/** It reads the user's settings too: the client drops a file with any fault in it, and then passes on none of its values. */
export function readConsent(location: Location, env: Env): Consent {
  const user = readSettings(path.join(configDir(env), "settings.json"));
  const settings: Location["settings"] = [user, ...location.settings];
  try {
    const capture = readCapture(lookupIn({ ...location, settings }, env));
    const unread = capture === "none" ? undefined : settings.find(hasUnreadOptOut);
    if (!unread) return { capture };
    return { doubt: `${unread.file} names ${NAME}, but ${unread.fault ?? 'not in its "env" block'}.` };
  } catch (error) {
    if (error instanceof UserError) return { doubt: error.message };
    throw error;
  }
}

function hasUnreadOptOut(settings: Settings): boolean {
  return OPT_OUT.test(settings.text) && settingsValue(settings, NAME) === undefined;
}
