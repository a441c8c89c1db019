// Whether a session may be captured. Doubt is not consent.
import path from "node:path";
import { configDir, readSettings, type Settings } from "../../agents/claude/settings.ts";
import { UserError } from "../../base/errors.ts";
import type { Env } from "../../base/process.ts";
import { type Capture, readCapture, readCaptureFailures } from "../../project/config.ts";
import { lookupIn } from "../../project/project.ts";
import { type Location, settingsValue } from "../../project/root.ts";

/**
 * It has `capture` or `doubt`, a sentence that says what could not be read. `failures` says that the failed commands may
 * be captured too.
 */
export type Consent = { capture?: Capture; failures?: boolean; doubt?: string };

const NAME = "CWM_CAPTURE";
/** After a name in a settings file: any value but a plain yes. */
const OPT_OUT = String.raw`["']?\s*:(?!\s*(?:["']?(?:1|true|yes|on|null)\b|""))`;
/** Whatever stands between its words, and wherever it stands in the message. */
const OFF_THE_RECORD = /cwm[^a-z]{0,12}off[^a-z]{0,6}the[^a-z]{0,6}record/i;
/** What a rich editor may put between letters or words, unseen. */
const MARKUP = /\p{Cf}|&\w{2,6};|<\/?(?:[biu]|em|strong|code|br|span)\b[^<>]{0,80}>/giu;
/** The one mention that leaves no doubt, as in "What does cwm: off the record do?" */
const QUESTION = /\b(?:what|how) does\W+cwm\W+off\W+the\W+record\W+(?:do|mean|work)\?/gi;

/** Whether a prompt makes its session private. It needs no variable, so it works in every agent. */
export function isOffTheRecord(prompt: string): boolean {
  return OFF_THE_RECORD.test(prompt.normalize("NFKC").replace(MARKUP, "").replace(QUESTION, ""));
}

/** It reads the user's settings too: the client drops a file with any fault in it, and then passes on none of its values. */
export function readConsent(location: Location, env: Env): Consent {
  const user = readSettings(path.join(configDir(env), "settings.json"));
  const settings: Location["settings"] = [user, ...location.settings];
  try {
    const lookup = lookupIn({ ...location, settings }, env);
    const capture = readCapture(lookup);
    if (capture === "none") return { capture };
    const unread = findUnreadOptOut(settings, NAME);
    const failures = readCaptureFailures(lookup) && !findUnreadOptOut(settings, `${NAME}_FAILURES`);
    if (!unread) return { capture, failures };
    return { doubt: `${unread.file} names ${NAME}, but ${unread.fault ?? 'not in its "env" block'}.` };
  } catch (error) {
    if (error instanceof UserError) return { doubt: error.message };
    throw error;
  }
}

function findUnreadOptOut(settings: Settings[], name: string): Settings | undefined {
  const optOut = new RegExp(name + OPT_OUT, "i");
  return settings.find((file) => optOut.test(file.text) && settingsValue(file, name) === undefined);
}
