// The nesting of a graph as a tree of boxes, and which of them are open. Only open boxes are ever laid out,
// so the work follows what is shown, not the size of the function.
import { isStructure } from "weir/model";

/** More than this in one box are put into groups. Regions need no edges routed, so more of them fit. */
const [maxItems, maxRegions, maxLooseSlots] = [48, 256, 4];

/**
 * The ids from `first` up to `last`. A "node" is plain. A "structure" (gamma or theta) and a "fan" hold regions;
 * a "region" and a "run" hold nodes and structures, and a "frame" holds slots.
 */
export class Box {
  #children;

  constructor(graph, kind, first, last, children) {
    Object.assign(this, {
      graph,
      kind,
      first,
      last,
      size: last - first,
      node: graph.nodes[first],
    });
    this.key = this.isGroup ? `${kind} ${first} ${last}` : `${kind} ${first}`;
    this.#children = children;
  }

  static of(graph, label = graph.list[0]) {
    return new Box(graph, "region", label.id, label.end);
  }

  get isGroup() {
    return ["run", "fan", "frame"].includes(this.kind);
  }

  get holdsRegions() {
    return this.kind === "structure" || this.kind === "fan";
  }

  get children() {
    if (this.kind === "node") return [];
    return (this.#children ??= this.#grouped(this.holdsRegions ? this.#regions() : this.#items()));
  }

  contains(id) {
    return this.first <= id && id < this.last;
  }

  childWith(id) {
    return this.children.find((child) => child.contains(id));
  }

  #regions() {
    const { graph, node } = this;
    const regions = [];
    for (let id = node.op === "theta" ? node.id : node.id + 1; id < node.join; id = graph.nodes[id].end)
      regions.push(Box.of(graph, graph.nodes[id]));
    return regions;
  }

  #items() {
    const items = [];
    for (let id = this.first + 1 + this.node.outputs.length; id < this.last;) {
      const node = this.graph.nodes[id];
      if (node) items.push(new Box(this.graph, isStructure(node) ? "structure" : "node", id, this.graph.endOf(node)));
      id = node ? items.at(-1).last : id + 1;
    }
    const slots = items.filter(({ node }) => node.op === "slot");
    if (slots.length > maxLooseSlots) items.splice(items.indexOf(slots[0]), slots.length, this.#group("frame", slots));
    return items;
  }

  #group(kind, members) {
    return new Box(this.graph, kind, members[0].first, members.at(-1).last, members);
  }

  #grouped(boxes) {
    const maxChildren = this.holdsRegions ? maxRegions : maxItems;
    if (boxes.length <= maxChildren) return boxes;
    const size = Math.ceil(boxes.length / Math.ceil(boxes.length / maxChildren));
    // The few that make up much of this box stay in sight.
    const isMajor = (box) => box.size > this.size / 8;
    const stretches = [[]];
    for (const box of boxes) {
      const latest = stretches.at(-1);
      if (latest.length === size || (latest.length && (isMajor(box) || isMajor(latest[0])))) stretches.push([]);
      stretches.at(-1).push(box);
    }
    const groups = stretches.map((each) =>
      each.length > 1 ? this.#group(this.holdsRegions ? "fan" : "run", each) : each[0],
    );
    return this.#grouped(groups);
  }
}

const [firstBudget, unfoldingBudget] = [150, 60];
/** A folded region costs little beside a node with its edges. */
const costOf = (box) => box.children.length / (box.holdsRegions ? 4 : 1);

export class Folding {
  #open = new Set();
  /** By key, each box that the reader opened (true) or closed. */
  #choices = new Map();

  constructor(root) {
    this.root = root;
    this.#openWithin(root, firstBudget);
  }

  isOpen(box) {
    return this.#open.has(box.key);
  }

  toggle(box) {
    this.#choices.set(box.key, [box, !this.isOpen(box)]);
    if (!this.#open.delete(box.key)) this.#openWithin(box, unfoldingBudget);
  }

  /** Opens the boxes around a node. Returns whether any was closed. */
  reveal(id) {
    const before = this.#open.size;
    for (let box = this.root; box && box.kind !== "node"; box = box.childWith(id)) {
      if (!this.isOpen(box)) this.#choices.set(box.key, [box, true]);
      this.#open.add(box.key);
    }
    return this.#open.size !== before;
  }

  /** Repeats the reader's choices in another graph of the same function. */
  adopt(other, translate) {
    for (const [{ kind, first }, isOpen] of other.#choices.values()) {
      const id = translate(first);
      let box = id === undefined ? undefined : this.root;
      while (box && !(box.kind === kind && box.first === id)) box = box.childWith(id);
      if (box && this.isOpen(box) !== isOpen) this.toggle(box);
      else if (box) this.#choices.set(box.key, [box, isOpen]);
    }
  }

  /** Opens a box, and then the largest within it, until about `budget` more things show. */
  #openWithin(top, budget) {
    const queue = [top];
    while (queue.length) {
      const box = queue.sort((a, b) => a.size - b.size).pop();
      if (box !== top && (costOf(box) > budget || box.kind === "frame" || this.#choices.get(box.key)?.[1] === false))
        continue;
      budget -= costOf(box);
      this.#open.add(box.key);
      // A large switch is best seen whole, with its arms and all around it folded.
      const isWide = box.holdsRegions && box.children.length > maxItems;
      if (isWide) queue.length = 0;
      queue.push(...box.children.filter((child) => child.kind !== "node" && (!isWide || child.size > box.size / 2)));
    }
  }
}
