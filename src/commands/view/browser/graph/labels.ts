// Titles beside the dots. A title is wrapped, and never covers another. Only the best-linked may lie over dots.
import { clip } from "../../../../base/text.ts";
import type { Point } from "./camera.ts";
import { HUBS } from "./layout.ts";

export type Label = { lines: string[]; width: number; height: number };
/** On the screen, in pixels. */
type Spot = Point & { radius: number; label: Label };
/** `x` and `y` are its middle. */
type Box = Point & { width: number; height: number };

/** As in the style sheet. */
const FONT = '11px system-ui, "Segoe UI", "Noto Sans", sans-serif';
export const LINE_PX = 13;
const LINE = /\S.{0,19}(?:(?=\s|$)|(?<=[-/]))|\S{1,20}/gu;
const MAX_TITLE_CHARS = 100;
const GAP_PX = 3;
/** Around a label, so that two are not read as one. */
const MARGIN_PX = 4;
/** Only so many dots are tried, the best-linked first, so that a large graph still moves smoothly. */
const MAX_TRIED = 150;
/** Above, below, right and left of the dot, then its corners. */
const SIDES = [
  { dx: 0, dy: -1 },
  { dx: 0, dy: 1 },
  { dx: 1, dy: 0 },
  { dx: -1, dy: 0 },
  { dx: 1, dy: -1 },
  { dx: -1, dy: -1 },
  { dx: 1, dy: 1 },
  { dx: -1, dy: 1 },
];

const ruler = document.createElement("canvas").getContext("2d");
if (ruler) ruler.font = FONT;

export function labelFor(title: string): Label {
  const lines = clip(title, MAX_TITLE_CHARS).match(LINE) ?? [""];
  const width = Math.max(...lines.map((line) => ruler?.measureText(line).width ?? 0));
  return { lines, width, height: lines.length * LINE_PX };
}

const touch = (a: Box, b: Box): boolean =>
  Math.abs(a.x - b.x) * 2 < a.width + b.width + GAP_PX && Math.abs(a.y - b.y) * 2 < a.height + b.height + GAP_PX;

/** The places that a label may take, the best first. */
function boxesAround({ x, y, radius, label: { width, height } }: Spot): Box[] {
  const [across, up] = [radius + GAP_PX + width / 2, radius + GAP_PX + height / 2];
  return SIDES.map(({ dx, dy }) => ({ x: x + dx * across, y: y + dy * up, width, height }));
}

/** For each spot, the middle of its label, whether it is shown, and whether it lies over dots. */
export function placeLabels(spots: Spot[], canvas: DOMRect): (Point & { named: boolean; crowded: boolean })[] {
  const isInSight = ({ x, y, width, height }: Box): boolean =>
    x >= width / 2 && x <= canvas.width - width / 2 && y >= height / 2 && y <= canvas.height - height / 2;
  const dots = spots.map(({ x, y, radius }) => ({ x, y, width: 2 * radius, height: 2 * radius })).filter(isInSight);
  const labels: Box[] = [];
  const dotsUnder = (box: Box): number => dots.filter((dot) => touch(box, dot)).length;
  let tried = 0;
  return spots.map((spot, rank) => {
    const boxes = boxesAround(spot).filter(isInSight);
    const mayTry = boxes.length > 0 && tried++ < MAX_TRIED;
    const open = mayTry ? boxes.filter((box) => !labels.some((other) => touch(box, other))) : [];
    const free = open.find((box) => !dots.some((dot) => touch(box, dot)));
    const chosen = free ?? (rank < HUBS ? open.sort((a, b) => dotsUnder(a) - dotsUnder(b))[0] : undefined);
    if (chosen) labels.push({ ...chosen, width: chosen.width + 2 * MARGIN_PX, height: chosen.height + 2 * MARGIN_PX });
    const { x, y } = chosen ?? boxes[0] ?? spot;
    return { x, y, named: chosen !== undefined, crowded: chosen !== free };
  });
}
