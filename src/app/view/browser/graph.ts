// The link graph. The index is left out: it links everything, and would hide the structure.
import { forceLink, forceManyBody, forceSimulation, forceX, forceY, type SimulationNodeDatum } from "d3-force";
import { clip } from "../../../base/text.ts";
import { route, type ViewPage } from "../data.ts";
import { articles, button, el, folderOf, pagesAt } from "./dom.ts";

type Dot = SimulationNodeDatum & { page: ViewPage; x: number; y: number; radius: number; link: SVGElement };
type Edge = { source: Dot; target: Dot };
/** A point of the layout is drawn at `point * scale + shift`. */
type Camera = { scale: number; x: number; y: number };

const HUES = 6;
const TICKS = 150;
const FRAME_MS = 25;
const LABEL_CHARS = 28;
const MAX_LABELS = 60;
const CHAR_PX = 6.4;
const LINE_PX = 15;
const MARGIN_PX = 50;

function svg(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.append(...children);
  return element;
}

const groupOf = (page: ViewPage): string => folderOf(page).split("/").slice(0, 2).join("/");

function createDots(groups: string[]): Dot[] {
  const degreeOf = (page: ViewPage): number => page.to.length + page.from.length;
  return articles
    .toSorted((a, b) => degreeOf(b) - degreeOf(a))
    .map((page) => {
      const radius = (3 + Math.sqrt(degreeOf(page))) * Math.min(1.3, Math.max(0.4, 10 / Math.sqrt(articles.length)));
      const hue = `hue${Math.min(HUES - 1, groups.indexOf(groupOf(page)))}`;
      const link = svg(
        "a",
        { href: route({ page: page.path }), class: hue, "aria-label": page.title },
        svg("circle", { r: radius }),
        svg("text", { y: -radius - 4 }, clip(page.title, LABEL_CHARS)),
      );
      return { page, radius, link, x: Number.NaN, y: Number.NaN };
    });
}

function cameraFor(dots: Dot[], { width, height }: DOMRect): Camera {
  const [xs, ys] = [dots.map(({ x }) => x), dots.map(({ y }) => y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const scale = Math.min(3, (width - 3 * MARGIN_PX) / (right - left), (height - MARGIN_PX) / (bottom - top));
  return { scale, x: (width - (left + right) * scale) / 2, y: (height - (top + bottom) * scale) / 2 };
}

/** The best-linked dots get a label, where it covers no other. */
function placeDots(dots: Dot[], camera: Camera, { width, height }: DOMRect): void {
  const labels: { x: number; y: number; half: number }[] = [];
  for (const dot of dots) {
    const [x, y] = [dot.x * camera.scale + camera.x, dot.y * camera.scale + camera.y];
    const label = { x, y: y - dot.radius, half: (CHAR_PX * Math.min(LABEL_CHARS, dot.page.title.length)) / 2 + 6 };
    const free =
      labels.length < MAX_LABELS &&
      x > label.half &&
      x < width - label.half &&
      y > 0 &&
      y < height &&
      labels.every(
        (other) => Math.abs(other.y - label.y) > 1.4 * LINE_PX || Math.abs(other.x - x) > other.half + label.half,
      );
    if (free) labels.push(label);
    dot.link.classList.toggle("named", free);
    dot.link.setAttribute("transform", `translate(${x} ${y})`);
  }
}

export function graph(): Node[] {
  const sizes = new Map<string, number>();
  for (const page of articles) sizes.set(groupOf(page), (sizes.get(groupOf(page)) ?? 0) + 1);
  const groups = [...sizes].sort((a, b) => b[1] - a[1]).map(([name]) => name);
  const dots = createDots(groups);
  const byPage = new Map(dots.map((dot) => [dot.page, dot]));
  const edges = dots.flatMap((source) =>
    pagesAt(source.page.to).flatMap((page): Edge[] => {
      const target = byPage.get(page);
      return target ? [{ source, target }] : [];
    }),
  );
  const [lines, lit] = [
    svg("path", { class: "edges", "stroke-opacity": Math.min(0.3, 5 / Math.sqrt(edges.length)) }),
    svg("path", { class: "edges lit" }),
  ];
  // The best-linked come last, so that their labels lie on top.
  const canvas = svg("svg", { class: "graph", tabindex: -1 }, lines, lit, ...dots.map(({ link }) => link).reverse());
  let camera: Camera | undefined;
  let chosen: Dot | undefined;
  const current = (): Camera => camera ?? cameraFor(dots, canvas.getBoundingClientRect());

  const draw = (): void => {
    const { scale, x, y } = current();
    const at = (dot: Dot): string => `${(dot.x * scale + x).toFixed(1)} ${(dot.y * scale + y).toFixed(1)}`;
    const trace = (some: Edge[]): string => some.map(({ source, target }) => `M${at(source)}L${at(target)}`).join("");
    lines.setAttribute("d", trace(edges));
    lit.setAttribute("d", trace(edges.filter(({ source, target }) => source === chosen || target === chosen)));
    placeDots(dots, { scale, x, y }, canvas.getBoundingClientRect());
  };
  const move = (to: Camera | undefined): void => {
    camera = to;
    draw();
  };
  const zoom = (by: number, atX = canvas.clientWidth / 2, atY = canvas.clientHeight / 2): void => {
    const { scale, x, y } = current();
    move({ scale: scale * by, x: atX + (x - atX) * by, y: atY + (y - atY) * by });
  };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { left, top } = canvas.getBoundingClientRect();
    zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15, event.clientX - left, event.clientY - top);
  });
  canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
    const { scale, x, y } = current();
    if (buttons === 1) move({ scale, x: x + movementX, y: y + movementY });
  });
  for (const type of ["pointerover", "focusin"]) {
    canvas.addEventListener(type, ({ target }) => {
      chosen = dots.find(({ link }) => link.contains(target as Node));
      draw();
    });
  }

  // A dot with no link would drift far out, and shrink the rest.
  const linked = new Set(edges.flatMap(({ source, target }) => [source, target]));
  const pull = (dot: Dot): number => (linked.has(dot) ? 1 : 2.2);
  const simulation = forceSimulation(dots)
    .force("links", forceLink(edges).distance(45))
    .force("apart", forceManyBody().strength(-130).theta(1.2))
    .force(
      "x",
      forceX<Dot>().strength((dot) => 0.05 * pull(dot)),
    )
    .force(
      "y",
      forceY<Dot>().strength((dot) => 0.12 * pull(dot)),
    )
    .alphaDecay(1 - 0.001 ** (1 / TICKS))
    .stop();
  // The layout is made a frame at a time, so that a large one never holds the page up.
  const step = (): void => {
    const isSettled = (): boolean => simulation.alpha() < simulation.alphaMin();
    for (const end = performance.now() + FRAME_MS; performance.now() < end && !isSettled(); ) simulation.tick();
    draw();
    canvas.setAttribute("aria-busy", String(!isSettled()));
    if (!isSettled() && canvas.isConnected) requestAnimationFrame(step);
  };
  requestAnimationFrame(step);

  const names = groups.length > HUES ? [...groups.slice(0, HUES - 1), "others"] : groups;
  return [
    el("h1", "Link graph"),
    el("div.tools", [
      el(
        "p.legend",
        names.map((name, place) => el(`span.hue${place}`, name || "top level")),
      ),
      button("+", () => zoom(1.4), { "aria-label": "Zoom in" }),
      button("−", () => zoom(1 / 1.4), { "aria-label": "Zoom out" }),
      button("Fit", () => move(undefined)),
    ]),
    canvas,
  ];
}
