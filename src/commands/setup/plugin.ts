// The files that the build adds to dist/, so that the package is also a Claude Code plugin.
import launcher from "../../../templates/launcher.sh?raw";
import { fill } from "../../base/text.ts";
import { renderCommands } from "./everyday-commands.ts";

/** Path to text. The plugin's folder changes with each version, so its launchers leave the state where it always is. */
export function pluginFiles(): [string, string][] {
  const script = (program: string): string =>
    fill(launcher, {
      home: '"$HOME"',
      node: '"$(command -v node)"',
      otherNode: "",
      engines: `"\${self%/*}"`,
      scriptsDir: "",
      program,
    });
  const shell = { tool: "Bash", cwm: `sh "\${CLAUDE_PLUGIN_ROOT}/dist/cwm.sh"` } as const;
  return [
    ["cwm.sh", script("cwm.cjs")],
    ["hook.sh", script("hook.cjs")],
    ...renderCommands(shell).map(({ name, source }): [string, string] => [`commands/${name}.md`, source]),
  ];
}
