// Where the dots lie. The index is left out: it links everything, and would hide the structure.
import {
  forceCollide,
  forceLink,
  forceManyBody,
  forceSimulation,
  forceX,
  forceY,
  type SimulationNodeDatum,
} from "d3-force";
import type { ViewPage } from "../../data.ts";
import { articles, pagesAt } from "../dom.ts";

/** In the layout's own units. */
export type Dot = SimulationNodeDatum & { page: ViewPage; x: number; y: number; radius: number };
export type Edge = { source: Dot; target: Dot };

const TICKS = 150;
const FRAME_MS = 25;
const MAX_FRAME_MS = 150;
/** Around each dot. It keeps dots apart, and leaves room for labels. */
const CLEARANCE = 22;
/** This many of the best-linked dots are always named, and get more room for it. */
export const HUBS = 10;
const HUB_CLEARANCE = 70;

/** The best-linked dots come first. */
export function createGraph(): { dots: Dot[]; edges: Edge[] } {
  const degreeOf = (page: ViewPage): number => page.to.length + page.from.length;
  const dots = articles
    .toSorted((a, b) => degreeOf(b) - degreeOf(a))
    .map((page): Dot => ({ page, radius: 4 + 1.2 * Math.sqrt(degreeOf(page)), x: Number.NaN, y: Number.NaN }));
  const byPage = new Map(dots.map((dot) => [dot.page, dot]));
  const edges = dots.flatMap((source) =>
    pagesAt(source.page.to)
      .flatMap((page) => byPage.get(page) ?? [])
      .map((target) => ({ source, target })),
  );
  return { dots, edges };
}

/** The layout is made a frame at a time, so that a large one never holds the page up. */
export function layOut(dots: Dot[], edges: Edge[], onFrame: (settled: boolean) => void): void {
  // A dot with no link would drift far out, and shrink the rest.
  const linked = new Set(edges.flatMap(({ source, target }) => [source, target]));
  const pull = (strength: number) => (dot: Dot) => strength * (linked.has(dot) ? 1 : 2.2);
  const clearance = ({ radius }: Dot, rank: number): number => radius + (rank < HUBS ? HUB_CLEARANCE : CLEARANCE);
  const simulation = forceSimulation(dots)
    .force("links", forceLink(edges).distance(70))
    .force("apart", forceManyBody().strength(-260).theta(1.2))
    .force("clear", forceCollide(clearance))
    .force("x", forceX<Dot>().strength(pull(0.05)))
    .force("y", forceY<Dot>().strength(pull(0.14)))
    .alphaDecay(1 - 0.001 ** (1 / TICKS))
    .stop();
  const isSettled = (): boolean => simulation.alpha() < simulation.alphaMin();
  let lastTickAt = performance.now();
  const step = (): void => {
    // Where drawing is slow, it is done less often, so that it never takes most of the time.
    const drawingMs = Math.min(MAX_FRAME_MS, performance.now() - lastTickAt);
    const end = performance.now() + Math.max(FRAME_MS, 2 * drawingMs);
    while (performance.now() < end && !isSettled()) simulation.tick();
    lastTickAt = performance.now();
    onFrame(isSettled());
    if (!isSettled()) requestAnimationFrame(step);
  };
  requestAnimationFrame(step);
}
