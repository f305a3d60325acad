// One graph, from the JSON that `--emit=json` also writes, with its edges in both directions.

const states = ["io", "memory", "frame", "heap"];
const labels = new Set(["entry", "arm", "handler", "join", "theta"]);
const outputs = new Set(["parameter", "port", "outcome", "landingpad"]);
const ends = new Set(["exit", "return", "resume", "unreachable"]);

export const isLabel = (node) => labels.has(node.op);
export const isOutput = (node) => outputs.has(node.op);
export const isEnd = (node) => ends.has(node.op);
export const isStructure = (node) => node.join !== undefined;
export const nameOf = (node) => `${isLabel(node) ? "^" : "%"}${node.id}`;

export class Graph {
  #users;

  constructor({ nodes, files }) {
    this.list = nodes;
    this.files = files;
    /** By id. Debug records leave holes. */
    this.nodes = new Array(nodes[0].end);
    let label, split;
    for (const node of nodes) {
      this.nodes[node.id] = node;
      if (isLabel(node)) (label = node).outputs = [];
      if (isOutput(node)) (node.label = label).outputs.push(node);
      if (node.op === "frame.split") split = node;
      if (node.op === "slot") node.frame = split.id;
    }
  }

  /** The nodes from `first` up to, but without, `last`. */
  between(first, last) {
    return this.nodes.slice(first, last).filter(Boolean);
  }

  /** The id after a node; for a gamma or theta, after its join's ports. */
  endOf(node) {
    return isStructure(node) ? node.join + 1 + this.nodes[node.join].outputs.length : node.id + 1;
  }

  /** A node's operands, states and guard, as edges. What exits pass to a port counts as theirs. */
  inputsOf(node) {
    const given = !isOutput(node) ? node.operands : node.label.op === "theta" ? node.operands.slice(0, 1) : [];
    const edges = [];
    for (const from of given ?? []) if (typeof from === "number") edges.push({ from, to: node.id, kind: "value" });
    for (const state of states)
      if (node[state] !== undefined) edges.push({ from: node[state], to: node.id, kind: "state", state });
    if (node.guard !== undefined) edges.push({ from: node.guard, to: node.id, kind: "guard" });
    return edges;
  }

  usesOf(node) {
    this.#users ??= Map.groupBy(
      this.list.flatMap((user) => this.inputsOf(user)),
      (edge) => edge.from,
    );
    return this.#users.get(node.id) ?? [];
  }

  exitsTo(label) {
    return this.list.filter((node) => node.target === label.id);
  }

  /** A node's place in the source, then that of each call it was inlined at. */
  placesOf(node) {
    return (node.at ?? []).map(([file, line, column]) => [this.files[file], line, column]);
  }
}
