// All that cwm prints goes through here, so that no file or model can put control codes on a terminal.
import { styleText } from "node:util";
import { oneLine, stripControls } from "../base/text.ts";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";
/** A line: plain text, or pieces of which some are styled. */
export type Line = string | (string | { style: Style; text: string })[];

export const styled = (style: Style, text: string): { style: Style; text: string } => ({ style, text });

function render(line: Line, stream: NodeJS.WriteStream): string {
  const colour = stream.isTTY && !process.env.NO_COLOR;
  const pieces = [line].flat().map((piece) => {
    const text = stripControls(typeof piece === "string" ? piece : piece.text);
    return colour && typeof piece !== "string" ? styleText(piece.style, text) : text;
  });
  return `${pieces.join("")}\n`;
}

function print(lines: Line[]): void {
  progress("");
  process.stdout.write(lines.map((line) => render(line, process.stdout)).join(""));
}

export function warn(message: string): void {
  progress("");
  process.stderr.write(render([styled("yellow", "cwm: "), message], process.stderr));
}

/** Prints `value` under `--json`, else the lines. */
export function printResult(options: { json?: boolean }, value: unknown, lines: () => Line[]): void {
  print(options.json ? [JSON.stringify(value, null, 2)] : lines());
}

let showing = false;

/** One line on a terminal, which the next output clears. In a pipe there is none. */
export function progress(message: string): void {
  if (!process.stderr.isTTY || (!message && !showing)) return;
  showing = message !== "";
  process.stderr.write(`\r\x1b[2K${oneLine(message).slice(0, (process.stderr.columns || 80) - 1)}`);
}
