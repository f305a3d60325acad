// What a pass changed. A pass numbers all nodes anew, so they are matched by what they say and where they stand.
import { isLabel, isOutput, isStructure } from "weir/model";

/** Stretches with a larger product of lengths are first cut at nodes that occur once in each. */
const maxTable = 1 << 20;
const contextLengths = [1, 4, 16];

/** An exit stays the same exit when its target gains or loses ports. */
const withoutIds = (node) => (node.op === "exit" ? node.op : node.text.replace(/[%^]\d+/g, "%"));

/** A number for each node, equal for those that differ only in which nodes they name. */
function signatures(graph, numbers) {
  const words = (node) => `${withoutIds(node)} ${node.when ?? ""} ${node.at?.[0].slice(1) ?? ""}`;
  return graph.list.map((node) => {
    const text = words(node) + (node.owner === undefined ? "" : words(graph.nodes[node.owner]));
    if (!numbers.has(text)) numbers.set(text, numbers.size);
    return numbers.get(text);
  });
}

function longestCommonSubsequence(a, b) {
  const width = b.length + 1;
  const table = new Uint32Array((a.length + 1) * width);
  for (let i = a.length - 1; i >= 0; --i)
    for (let j = b.length - 1, at = i * width + j; j >= 0; --j, --at)
      table[at] = a[i] === b[j] ? table[at + width + 1] + 1 : Math.max(table[at + width], table[at + 1]);
  const pairs = [];
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    if (a[i] === b[j]) pairs.push([i++, j++]);
    else if (table[(i + 1) * width + j] >= table[i * width + j + 1]) ++i;
    else ++j;
  }
  return pairs;
}

/** The longest chain of places whose next `length` entries occur once in each list, as in patience diff. */
function uniqueAnchors(a, b, length) {
  const placesIn = (list) => Map.groupBy(list.keys(), (i) => list.slice(i, i + length).join());
  const others = placesIn(b);
  const piles = [];
  for (const [context, places] of placesIn(a)) {
    if (places.length !== 1 || others.get(context)?.length !== 1) continue;
    const pair = [places[0], others.get(context)[0]];
    const below = piles.findLastIndex((top) => top.pair[1] < pair[1]);
    piles[below + 1] = { pair, earlier: piles[below] };
  }
  const pairs = [];
  for (let link = piles.at(-1); link; link = link.earlier) pairs.push(link.pair);
  return pairs.reverse();
}

/** Calls `pair` with the places of equal entries, keeping their order. */
function align(a, b, pair) {
  const work = [[0, a.length, 0, b.length]];
  while (work.length) {
    let [i, iEnd, j, jEnd] = work.pop();
    while (i < iEnd && j < jEnd && a[i] === b[j]) pair(i++, j++);
    while (i < iEnd && j < jEnd && a[iEnd - 1] === b[jEnd - 1]) pair(--iEnd, --jEnd);
    const [left, right] = [a.slice(i, iEnd), b.slice(j, jEnd)];
    if (left.length * right.length <= maxTable) {
      for (const [x, y] of longestCommonSubsequence(left, right)) pair(i + x, j + y);
      continue;
    }
    let anchors = [];
    for (const length of contextLengths) if (!anchors.length) anchors = uniqueAnchors(left, right, length);
    const [iStart, jStart] = [i, j];
    for (const [x, y] of anchors) {
      work.push([i, iStart + x, j, jStart + y]);
      [i, j] = [iStart + x, jStart + y];
      pair(i++, j++);
    }
    if (anchors.length) work.push([i, iEnd, j, jEnd]);
  }
}

export class Changes {
  /** From an id before the pass to the id after it, and back. */
  forward = new Map();
  backward = new Map();
  /** By id: "added", "removed", "moved" to another region, or "rewired" to other operands. */
  marksBefore = new Map();
  marksAfter = new Map();

  constructor(before, after) {
    this.#match(before, after);
    for (const { id } of before.list) if (!this.forward.has(id)) this.marksBefore.set(id, "removed");
    for (const node of after.list) {
      const old = before.nodes[this.backward.get(node.id)];
      const mark = old ? this.#differenceOf(old, node) : "added";
      if (mark) this.marksAfter.set(node.id, mark);
      if (mark && old) this.marksBefore.set(old.id, mark);
    }
  }

  #match(before, after) {
    const numbers = new Map();
    const [a, b] = [signatures(before, numbers), signatures(after, numbers)];
    const pair = (old, node) => {
      this.forward.set(old.id, node.id);
      this.backward.set(node.id, old.id);
    };
    align(a, b, (i, j) => pair(before.list[i], after.list[j]));
    // What is left has changed its place, and maybe lost its location on the way.
    const identity = (node, idOf) => `${withoutIds(node)} ${node.operands?.map((id) => idOf(id) ?? id)}`;
    const spare = Map.groupBy(
      after.list.filter(({ id }) => !this.backward.has(id)),
      (node) => identity(node, (id) => id),
    );
    for (const old of before.list) {
      const node =
        !this.forward.has(old.id) && !isLabel(old) && spare.get(identity(old, (id) => this.forward.get(id)))?.shift();
      if (node) pair(old, node);
    }
  }

  #differenceOf(old, node) {
    const differs = (id, now) => (typeof id === "number" ? this.forward.get(id) : id) !== now;
    const staysWithOwner = isOutput(node) || (isLabel(node) && !isStructure(node));
    if (!staysWithOwner && differs(old.region, node.region)) return "moved";
    const isRewired =
      differs(old.target, node.target) ||
      old.operands?.length !== node.operands?.length ||
      old.operands?.some((id, i) => differs(id, node.operands[i]));
    return isRewired ? "rewired" : undefined;
  }
}
