// The nesting of a graph as a tree of boxes, and which of them are open. Only open boxes are ever laid out,
// so the work follows what is shown, not the size of the function.
import { isStructure } from "weir/model";

/** More nodes or regions than this in one box are put into groups. */
const maxChildren = 48;

/**
 * The ids from `first` up to `last`. A "node" is plain. A "structure" (gamma or theta) and a "fan" hold regions;
 * a "region" and a "run" hold nodes and structures.
 */
export class Box {
  #children;

  constructor(graph, kind, first, last, children) {
    Object.assign(this, { graph, kind, first, last, node: graph.nodes[first] });
    this.key = this.isGroup ? `${kind} ${first} ${last}` : `${kind} ${first}`;
    this.#children = children;
  }

  static of(graph, label = graph.list[0]) {
    return new Box(graph, "region", label.id, label.end);
  }

  get isGroup() {
    return this.kind === "run" || this.kind === "fan";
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
    for (let id = this.first + 1 + this.node.outputs.length; id < this.last; ) {
      const node = this.graph.nodes[id];
      if (node) items.push(new Box(this.graph, isStructure(node) ? "structure" : "node", id, this.graph.endOf(node)));
      id = node ? items.at(-1).last : id + 1;
    }
    return items;
  }

  #grouped(boxes) {
    if (boxes.length <= maxChildren) return boxes;
    const size = Math.ceil(boxes.length / Math.ceil(boxes.length / maxChildren));
    const groups = [];
    for (let i = 0; i < boxes.length; i += size) {
      const members = boxes.slice(i, i + size);
      groups.push(new Box(this.graph, this.holdsRegions ? "fan" : "run", members[0].first, members.at(-1).last, members));
    }
    return this.#grouped(groups);
  }
}

const firstBudget = 220;
const unfoldingBudget = 60;

export class Folding {
  #open = new Set();
  /** What the reader opened (true) or closed, by box. */
  #choices = new Map();

  constructor(root) {
    this.root = root;
    this.#openWithin(root, firstBudget);
  }

  isOpen(box) {
    return this.#open.has(box.key);
  }

  toggle(box) {
    this.#choices.set(box, !this.isOpen(box));
    if (!this.#open.delete(box.key)) this.#openWithin(box, unfoldingBudget);
  }

  /** Opens the boxes around a node. Returns whether any was closed. */
  reveal(id) {
    const before = this.#open.size;
    for (let box = this.root; box && box.kind !== "node"; box = box.childWith(id))
      if (!this.isOpen(box)) this.toggle(box);
    return this.#open.size !== before;
  }

  /** Repeats the reader's choices in another graph of the same function. */
  adopt(other, translate) {
    for (const [{ kind, first }, isOpen] of other.#choices) {
      const id = translate(first);
      let box = id === undefined ? undefined : this.root;
      while (box && !(box.kind === kind && box.first === id)) box = box.childWith(id);
      if (box && this.isOpen(box) !== isOpen) this.toggle(box);
    }
  }

  /** Opens a box, and level by level those within it, until about `budget` more things show. */
  #openWithin(top, budget) {
    const queue = [top];
    for (const box of queue) {
      if (box !== top && (box.children.length > budget || this.#choices.get(box) === false)) continue;
      budget -= box.children.length;
      this.#open.add(box.key);
      queue.push(...box.children.filter((child) => child.kind !== "node"));
    }
  }
}
