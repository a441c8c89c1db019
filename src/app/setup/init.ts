import path from "node:path";
import { LOCAL_SETTINGS, SHARED_SETTINGS } from "../../agents/claude/settings.ts";
import { makeFolder, readExact, readJson, relativePath } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { commandFor } from "../../project/command.ts";
import { git } from "../../project/git.ts";
import { withRules } from "../../project/git-files.ts";
import { readEntries } from "../../project/pages.ts";
import { lookupIn, type Project } from "../../project/project.ts";
import { type Location, namesHooks } from "../../project/root.ts";
import { type Change, changeTo, transact } from "../../project/state/journal.ts";
import { holdForeign } from "../../project/state/ledger.ts";
import { recordPath } from "../../project/state/store.ts";
import { installCommands } from "./commands.ts";
import { installEngine } from "./engine.ts";
import { scaffoldChanges } from "./scaffold.ts";
import { withHooks, withoutHooks } from "./settings-edit.ts";

export type Installed = {
  /** Absolute paths of what changed: outside the project, and inside it. */
  engine: string[];
  project: string[];
  /** Slash commands of the user's own that have one of our names. */
  keptCommands: string[];
  /** The entry layout was chosen, because the repository has a remote. */
  choseLayout: boolean;
  /** Sections of older logs, which wait for an explicit compile. */
  held: number;
};

const LAYOUT = "CWM_DAILY_LAYOUT";

/** Where a settings file's text before and after `init` is kept, for `uninstall`. */
const recordOf = (location: Location, file: string): string => recordPath(location, "installs", hash(file));

export function init(project: Project, local: boolean): Installed {
  const choseLayout = !lookupIn(project, project.env)(LAYOUT) && Boolean(git(project, ["remote"])?.trim());
  // The local file repeats the hooks, because the client ignores the shared one when it is launched in a subfolder.
  const files = [...(local ? [] : [SHARED_SETTINGS]), LOCAL_SETTINGS].map((name) => path.join(project.root, name));
  const settingsChanges = (): Change[] =>
    files.map((file, index) => {
      const before = readExact(file);
      return { file, before, after: withHooks(file, before, choseLayout && index === 0 ? { [LAYOUT]: "entry" } : {}) };
    });
  // Anything that must be refused is refused before the first write.
  settingsChanges();
  scaffoldChanges(project);

  const engine = installEngine(project.scriptsDir, project.env);
  const commands = installCommands(commandFor(project), project.env);
  const written = transact(project, () => {
    const settings = settingsChanges().filter(({ before, after }) => before !== after);
    const records = settings.map((change) => {
      const earlier = readJson<Change>(recordOf(project, change.file));
      const before = earlier && earlier.after === change.before ? earlier.before : change.before;
      return changeTo(recordOf(project, change.file), JSON.stringify({ ...change, before }));
    });
    return [...scaffoldChanges(project), ...settings, ...excludeLocalSettings(project), ...records];
  });
  for (const name of ["concepts", "connections"]) makeFolder(path.join(project.knowledgeDir, name));
  const held = holdForeign(project, readEntries(project).entries).length;
  return {
    engine: [...engine, ...commands.written],
    keptCommands: commands.kept,
    project: written.map(({ file }) => file).filter((file) => !file.startsWith(project.stateDir)),
    choseLayout,
    held,
  };
}

function excludeLocalSettings(project: Project): Change[] {
  const exclude = git(project, ["rev-parse", "--git-path", "info/exclude"])?.trim();
  if (!exclude || git(project, ["check-ignore", "--no-index", LOCAL_SETTINGS]) !== undefined) return [];
  const rule = `**/${relativePath(".", LOCAL_SETTINGS)}`;
  return [withRules(path.dirname(path.resolve(project.root, exclude)), "exclude", [rule])];
}

/** Takes our hooks out of the project's settings, and returns the files that changed. All content stays. */
export function uninstall(location: Location): string[] {
  const files = [SHARED_SETTINGS, LOCAL_SETTINGS].map((name) => path.join(location.root, name));
  const written = transact(location, () =>
    files.flatMap((file) => {
      const before = readExact(file);
      if (before === null) return [];
      const record = readJson<Change>(recordOf(location, file));
      const original = record?.before ?? null;
      const ours = !record || (record.after?.includes(LAYOUT) && !original?.includes(LAYOUT)) ? [LAYOUT] : [];
      const after =
        before === record?.after && !namesHooks(original ?? "") ? original : withoutHooks(file, before, ours, original);
      return [{ file, before, after }, changeTo(recordOf(location, file), null)];
    }),
  );
  return written.map(({ file }) => file).filter((file) => files.includes(file));
}
