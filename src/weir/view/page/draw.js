// Draws figures as SVG, and remembers where each node ended up.
import { svg } from "weir/dom";
import { lineHeight, padding } from "weir/layout";

/** Past this many, an exit is drawn only if it stays in its own gamma or is selected. */
const maxFarExits = 60;
const maxSelectedEdges = 200;

const centreOf = ({ x, width }) => x + width / 2;
const edge = (kind, d) => svg("path", { class: `edge ${kind}`, d });
const outline = ({ x, y, width, height }, attributes) => svg("rect", { x, y, width, height, rx: 4, ...attributes });

function curve(kind, from, to) {
  const [x1, y1, x2, y2] = [centreOf(from), from.y + from.height, centreOf(to), to.y];
  const slack = Math.min(Math.max(Math.abs(y2 - y1) / 2, 12), 120);
  return edge(kind, `M${x1} ${y1}C${x1} ${y1 + slack} ${x2} ${y2 - slack} ${x2} ${y2}`);
}

export class Drawing {
  /** The boxes that are drawn, by key, with their places. */
  boxes = new Map();
  #nodes = new Map();
  #layers = { boxes: [], edges: [], chips: [] };

  /** `marks` says by id what the pass did to a node. */
  constructor(graph, figure, marks, showsExits) {
    Object.assign(this, {
      graph,
      marks,
      bounds: { x: 0, y: 0, width: figure.width, height: figure.height },
    });
    this.root = figure.box;
    this.#draw(figure, 0, 0);
    if (showsExits) this.#drawExits();
    this.elements = Object.values(this.#layers).flat();
  }

  /** Where a node is, or else the folded box that hides it. */
  placeOf(id) {
    let place = this.#nodes.get(id);
    if (place) return place;
    for (let box = this.root; box && this.boxes.has(box.key); box = box.childWith(id)) place = this.boxes.get(box.key);
    return place;
  }

  /** Frames a node and joins it straight to its operands and users, however deep they are nested. */
  highlight(node) {
    const here = this.placeOf(node.id);
    const exits = node.target === undefined ? this.graph.exitsTo(node) : [node];
    const edges = [
      ...this.graph.inputsOf(node),
      ...this.graph.usesOf(node),
      ...exits.map((exit) => ({
        from: exit.id,
        to: exit.target,
        kind: "exit",
      })),
    ];
    const drawn = edges
      .filter(({ kind }) => kind === "value" || kind === "exit")
      .slice(0, maxSelectedEdges)
      .flatMap(({ from, to, kind }) => {
        const [start, end] = [this.placeOf(from), this.placeOf(to)];
        return start === end ? [] : [curve(kind, start, end), outline(start === here ? end : start)];
      });
    return [...drawn, outline(here, { class: "selected" })];
  }

  #draw(figure, x, y) {
    const place = { x, y, width: figure.width, height: figure.height };
    if (figure.role === "box") this.#drawBox(figure, place);
    else if (figure.role === "token")
      this.#layers.chips.push(svg("circle", { class: "token", cx: x + 3, cy: y + 3, r: 3 }));
    else if (figure.role) this.#drawChip(figure, place);
    for (const part of figure.parts ?? []) this.#draw(part, x + part.x, y + part.y);
    for (const { kind, points } of figure.edges ?? [])
      this.#layers.edges.push(edge(kind, `M${points.map((point) => `${x + point.x} ${y + point.y}`).join("L")}`));
  }

  #drawBox({ box, isOpen, foot, captures }, place) {
    this.boxes.set(box.key, { ...place, box, isOpen });
    // Ports sit astride the border.
    const [above, below] = [captures, foot].map((chips) => (chips.length ? lineHeight / 2 : 0));
    const style = box.isGroup
      ? "group"
      : box.kind === "region"
        ? "region"
        : box.node.op === "theta"
          ? "theta"
          : "gamma";
    const frame = {
      ...place,
      y: place.y + above,
      height: place.height - above - below,
    };
    this.#layers.boxes.push(outline(frame, { class: `box ${style}`, rx: 6 }));
  }

  #drawChip({ role, text, whole, id, box, rest }, place) {
    const mark = role === "hidden" ? this.#markWithin(box) : role === "capture" ? undefined : this.marks.get(id);
    if (role !== "capture") for (const each of rest ?? [id]) this.#nodes.set(each, place);
    const style = role === "fold" || role === "hidden" ? role : `node ${role}`;
    this.#layers.chips.push(
      svg(
        "g",
        {
          class: `${style} ${mark ?? ""}`,
          "data-node": id,
          "data-fold": box?.key,
        },
        outline(place, {
          rx: role === "plain" || role === "title" ? 3 : lineHeight / 2,
        }),
        svg(
          "text",
          {
            x: place.x + (role === "fold" ? 5 : 7),
            y: place.y + lineHeight / 2,
          },
          text,
        ),
        text !== whole && svg("title", {}, whole),
      ),
    );
  }

  #markWithin(box) {
    for (let id = box.first; id < box.last; ++id) if (this.marks.has(id)) return this.marks.get(id);
    return undefined;
  }

  #drawExits() {
    const far = new Map();
    for (const exit of this.graph.list) {
      const target = this.graph.nodes[exit.target];
      const owner = target && this.boxes.get(`structure ${target.owner ?? target.id}`);
      if (!owner?.isOpen) continue;
      const from = this.placeOf(exit.id);
      const to = this.boxes.get(`region ${target.id}`) ?? this.placeOf(target.id);
      if (target.op === "join" && this.#isLowest(exit.region, owner)) this.#layers.edges.push(exitDown(from, to));
      else if (from !== to) far.set(`${from.x} ${from.y} ${target.id}`, [from, to, owner, target]);
    }
    if (far.size <= maxFarExits) for (const route of far.values()) this.#layers.edges.push(exitAround(...route));
  }

  /** Whether a region is one of the owner's own, with no other below it. */
  #isLowest(label, owner) {
    const regions = owner.box.children.map((child) => this.boxes.get(child.key));
    const own = regions.find(({ box }) => box.kind === "region" && box.first === label);
    return own && regions.every((other) => other.y < own.y + own.height);
  }
}

/** Ends at the side of the chip that faces `x`. */
const into = (chip, x) => `V${chip.y + lineHeight / 2}H${x < chip.x ? chip.x : chip.x + chip.width}`;

function exitDown(from, to) {
  const x = centreOf(from);
  return edge("exit", `M${x} ${from.y + from.height}${to.x <= x && x <= to.x + to.width ? `V${to.y}` : into(to, x)}`);
}

/** An exit that leaves other regions behind runs along a side of its target's gamma or theta. */
function exitAround(from, to, owner, target) {
  if (target.op === "handler") return curve("exit", from, to);
  const x = centreOf(from);
  // A repeat goes up on the left, and an exit down on the right, so that they never share a line.
  const [drop, gutter] = target.op === "theta" ? [3, owner.x + 2] : [padding - 2, owner.x + owner.width - padding / 2];
  return edge("exit", `M${x} ${from.y + from.height}v${drop}H${gutter}${into(to, gutter)}`);
}
