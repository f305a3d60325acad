// Turns the open boxes into figures with places. The Eclipse Layout Kernel lays out each box on its own,
// innermost first: many small graphs are much faster than one large, and equal ones are done once.
//
// A figure has a `width` and `height`, and `x` and `y` within its parent. A box's has `parts` and `edges` too.
import { counted } from "weir/dom";
import { isEnd, isLabel, nameOf } from "weir/model";
import { unpack } from "weir/packed";

export const lineHeight = 20;
export const padding = 8;
const maxLetters = 44;
const maxChips = 10;
const maxEdgesIntoBox = 24;
/** More regions than this are packed in rows, since side by side they would be too wide. */
const maxAbreast = 6;

const common = {
  "elk.padding": `[top=4,left=${padding},bottom=${padding},right=${padding}]`,
  "elk.spacing.nodeNode": 10,
};
const inRows = {
  ...common,
  "elk.algorithm": "rectpacking",
  "elk.aspectRatio": 1.6,
};
const inLayers = {
  ...common,
  "elk.algorithm": "layered",
  "elk.direction": "DOWN",
  "elk.separateConnectedComponents": false,
  "elk.spacing.edgeEdge": 5,
  "elk.spacing.edgeNode": 7,
  "elk.layered.spacing.nodeNodeBetweenLayers": 16,
  "elk.layered.spacing.edgeEdgeBetweenLayers": 5,
  "elk.layered.spacing.edgeNodeBetweenLayers": 8,
  "elk.layered.thoroughness": 3,
  "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
};
const inStages = {
  ...inLayers,
  "elk.partitioning.activate": true,
  "elk.layered.layering.strategy": "COFFMAN_GRAHAM",
  "elk.layered.layering.coffmanGraham.layerBound": 4,
};
const inOrder = {
  ...inLayers,
  "elk.layered.crossingMinimization.strategy": "NONE",
  "elk.layered.layering.strategy": "LONGEST_PATH_SOURCE",
  "elk.layered.considerModelOrder.strategy": "PREFER_NODES",
};

class Engine {
  #waiting = new Map();
  #results = new Map();
  #requests = 0;
  #worker = unpack("engine").then((code) => {
    const worker = new Worker(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));
    worker.onmessage = ({ data: { id, data, error } }) => {
      this.#waiting.get(id)?.[error ? "reject" : "resolve"](error ?? data);
      this.#waiting.delete(id);
    };
    worker.onerror = (error) => this.#waiting.forEach(({ reject }) => reject(error));
    worker.postMessage({
      cmd: "register",
      algorithms: ["layered", "rectpacking"],
    });
    return worker;
  });

  async layOut(graph) {
    const worker = await this.#worker;
    const key = JSON.stringify(graph);
    if (!this.#results.has(key)) {
      const id = ++this.#requests;
      this.#results.set(key, new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject })));
      worker.postMessage({ id, cmd: "layout", graph, options: {} });
    }
    return this.#results.get(key);
  }
}
const engine = new Engine();

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = getComputedStyle(document.documentElement).getPropertyValue("--code");
const letterWidth = ruler.measureText("m").width;

function chip(role, whole, id, more) {
  const text = whole.length > maxLetters ? `${whole.slice(0, maxLetters - 1)}…` : whole;
  return {
    role,
    text,
    whole,
    id,
    width: Math.ceil(text.length * letterWidth) + 14,
    height: lineHeight,
    ...more,
  };
}

/** Sets chips side by side, and returns where they end. */
function line(chips, x, y) {
  for (const each of chips) {
    Object.assign(each, { x, y });
    x += each.width + 4;
  }
  return x + padding - 4;
}

function chipsFor(nodes, role, textOf) {
  const chips = nodes.slice(0, maxChips).map((node) => chip(role, textOf(node), node.id));
  const rest = nodes.slice(maxChips).map((node) => node.id);
  return rest.length ? [...chips, chip(role, `+${rest.length}`, undefined, { rest })] : chips;
}

const standsFor = (figure, id) => figure.id === id || figure.rest?.includes(id);

export class Layout {
  /** `kinds` are the kinds of edges to draw. */
  constructor(graph, folding, { kinds, showsCaptures }) {
    Object.assign(this, { graph, folding, kinds, showsCaptures });
  }

  async figureOf(box) {
    if (box.kind === "node") return chip(isEnd(box.node) ? "end" : "plain", box.node.text, box.first);
    const isOpen = this.folding.isOpen(box);
    const head = [chip("fold", isOpen ? "▾" : "▸", undefined, { box, width: 16 }), this.#titleOf(box)];
    const captures = box.kind === "structure" ? this.#captureChips(box) : [];
    const join = box.kind === "structure" ? this.graph.nodes[box.node.join] : undefined;
    const foot = join ? [chip("port", join.text, join.id), ...chipsFor(join.outputs, "port", (port) => port.text)] : [];
    const body = isOpen ? await this.#bodyOf(box) : this.#summaryOf(box);

    const top = captures.length ? lineHeight + 4 : 2;
    const bottom = top + lineHeight + body.height;
    const width = Math.max(body.width, line(captures, padding, 0), line(head, 2, top), line(foot, padding, bottom));
    line(foot, (width - line(foot, 0, 0) + padding) / 2, bottom);
    Object.assign(body, { x: (width - body.width) / 2, y: top + lineHeight });
    const height = bottom + (join ? lineHeight : 0);
    return {
      role: "box",
      box,
      isOpen,
      width,
      height,
      captures,
      foot,
      parts: [...captures, ...head, body, ...foot],
    };
  }

  #titleOf(box) {
    const { node } = box;
    if (box.kind === "frame") return chip("title", "slots", undefined, { box });
    if (box.isGroup)
      return chip("title", `${nameOf(node)} to %${box.last - 1}`, undefined, {
        box,
      });
    if (node.op === "theta" && box.kind === "region") return chip("title", "body", undefined, { box });
    return chip("title", node.when === undefined ? node.text : `${node.text}: ${node.when}`, node.id);
  }

  #summaryOf(box) {
    const summary = chip("hidden", counted(this.graph.between(box.first, box.last).length, "node"), undefined, { box });
    return {
      width: line([summary], padding, 0),
      height: lineHeight + 6,
      parts: [summary],
    };
  }

  #edgesInto(box) {
    return this.graph.between(box.first, box.last).flatMap((node) => this.graph.inputsOf(node));
  }

  /** The outer values that a box uses. A theta's inputs are outside its body. */
  #captureChips(box) {
    if (!this.showsCaptures) return [];
    const start = box.kind === "region" ? box.first + 1 + box.node.outputs.length : box.first;
    const uses = this.#edgesInto(box).filter(
      ({ kind, from, to }) => kind === "value" && from < box.first && to >= start,
    );
    const ids = [...new Set(uses.map((edge) => edge.from))].sort((a, b) => a - b);
    return chipsFor(
      ids.map((id) => this.graph.nodes[id]),
      "capture",
      nameOf,
    );
  }

  async #bodyOf(box) {
    const children = await Promise.all(box.children.map((child) => this.figureOf(child)));
    if (box.kind === "frame") return arrange(children, [], inRows);
    if (box.holdsRegions) {
      const isFew = children.length <= maxAbreast;
      return {
        ...(await arrange(children, isFew ? this.#handOvers(box, children) : [], isFew ? inOrder : inRows)),
        edges: [],
      };
    }
    const token = { role: "token", width: 6, height: 6 };
    const ports = box.kind === "region" ? box.node.outputs.map((port) => chip("port", port.text, port.id)) : [];
    const sources = [...ports, ...this.#captureChips(box)];
    const links = this.#linksIn(box, children, sources, token);
    if (links.some((link) => link.source === token)) sources.push(token);
    // A box gets a row of its own, in the kept order: nodes beside it would only make the region wider.
    let stage = 1;
    for (const child of children) {
      const isAlone = child.role !== "plain";
      child.stage = stage + isAlone;
      stage += 2 * isAlone;
    }
    return arrange([...sources, ...children], links, inStages);
  }

  /** Puts each handler below the regions that exit to it. */
  #handOvers(box, figures) {
    return box.children.flatMap((region, i) => {
      const targets = new Set(this.graph.between(region.first, region.last).map((node) => node.target));
      return figures
        .filter((later, j) => j > i && targets.has(later.box.first))
        .map((target) => ({ source: figures[i], target }));
    });
  }

  /** The edges among the children of a region or run. One that ends deeper inside a child ends at the child's box. */
  #linksIn(box, figures, sources, token) {
    const links = [];
    const isOnlyAnEnd = figures.length === 1 && figures[0].role === "end";
    for (const [i, child] of box.children.entries()) {
      const seen = new Set();
      for (const { from, to, kind, state } of this.#edgesInto(child)) {
        const inner = box.childWith(from);
        // Every gamma passes the frame and the heap on. They are drawn only where a node has made a new version.
        const isIdle = (state === "frame" || state === "heap") && isLabel(this.graph.nodes[from]);
        // A gamma or theta takes all states for its regions.
        const isInside = kind !== "value" && child.kind === "structure" && to !== child.first;
        if (inner === child || isIdle || isInside || !this.kinds.has(kind)) continue;
        const source = inner
          ? figures[box.children.indexOf(inner)]
          : kind === "value"
            ? sources.find((each) => standsFor(each, from))
            : !isOnlyAnEnd && token;
        const key = `${kind} ${source === token ? "" : inner?.isGroup ? inner.key : from}`;
        if (source && !seen.has(key) && (child.kind === "node" || seen.size < maxEdgesIntoBox)) {
          seen.add(key);
          const leaves = source.foot?.find((each) => standsFor(each, from)) ?? source.foot?.[0];
          const enters = kind === "value" ? figures[i].captures?.find((each) => standsFor(each, from)) : undefined;
          links.push({ source, target: figures[i], kind, leaves, enters });
        }
      }
    }
    return links;
  }
}

/** A box's edges start at the chips in its foot, and end at those of its captures or along its top. */
function attach(shape, figure, links, edges) {
  const ends = [];
  const arrivals = links.filter((link) => link.target === figure && !link.enters);
  const taken = figure.captures.length ? figure.captures.at(-1).x + figure.captures.at(-1).width : 0;
  const middleOf = (part) => (part ? part.x + part.width / 2 : figure.width / 2);
  const step = Math.min(12, (figure.width - taken) / (arrivals.length + 1));
  for (const [i, link] of links.entries()) {
    if (link.source === figure)
      ends.push([edges[i].sources, middleOf(link.leaves) + (link.kind === "guard" ? 8 : 0), figure.height, "SOUTH"]);
    const inRow = (figure.width + taken) / 2 + step * (arrivals.indexOf(link) - (arrivals.length - 1) / 2);
    if (link.target === figure) ends.push([edges[i].targets, link.enters ? middleOf(link.enters) : inRow, 0, "NORTH"]);
  }
  const ports = new Map();
  for (const [end, x, y, side] of ends) {
    end[0] = `${shape.id} ${x} ${y}`;
    ports.set(end[0], {
      id: end[0],
      x,
      y,
      width: 0,
      height: 0,
      layoutOptions: { "elk.port.side": side },
    });
  }
  shape.ports = [...ports.values()];
  shape.layoutOptions["elk.portConstraints"] = "FIXED_POS";
}

/** Has the engine place figures and route the links between them. */
async function arrange(parts, links, layoutOptions) {
  const ids = new Map(parts.map((part, i) => [part, `n${i}`]));
  const edges = links.map((link, i) => ({
    id: `e${i}`,
    sources: [ids.get(link.source)],
    targets: [ids.get(link.target)],
  }));
  const children = parts.map((part) => {
    const { width, height, stage = 0 } = part;
    const shape = {
      id: ids.get(part),
      width,
      height,
      layoutOptions: {
        "elk.partitioning.partition": stage,
        "elk.alignment": "TOP",
      },
    };
    if (part.role === "box" && layoutOptions === inStages) attach(shape, part, links, edges);
    return shape;
  });
  const result = await engine.layOut({
    id: "root",
    layoutOptions,
    children,
    edges,
  });
  result.children.forEach(({ x, y }, i) => Object.assign(parts[i], { x, y }));
  const routes = result.edges.map(({ sections: [{ startPoint, bendPoints = [], endPoint }] }, i) => ({
    kind: links[i].kind,
    points: [startPoint, ...bendPoints, endPoint],
  }));
  return { width: result.width, height: result.height, parts, edges: routes };
}
