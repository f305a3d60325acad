// The panel beside the graph: one node's particulars, and the remarks.
import { html } from "weir/dom";

const maxRows = 200;

function section(title, entries, rowOf) {
  if (!entries.length) return [];
  const more = entries.length > maxRows && html("p", { class: "faint" }, `and ${entries.length - maxRows} more`);
  return [html("h2", {}, title), html("div", { "aria-label": title }, entries.slice(0, maxRows).map(rowOf), more)];
}

const faint = (text) => html("span", { class: "faint" }, text);

/** The line with the word at the column marked. Columns count bytes. */
function quote(text, column) {
  const start = new TextDecoder().decode(new TextEncoder().encode(text).slice(0, Math.max(column - 1, 0))).length;
  const word = column ? (text.slice(start).match(/^(\w+|.)/u)?.[0] ?? "") : "";
  const parts = [text.slice(0, start).trimStart(), html("mark", {}, word), text.slice(start + word.length)];
  return html("div", { class: "code source" }, parts);
}

export function describeNode(graph, node, sources, select) {
  const link = (id, role) =>
    html("button", { class: "code", click: () => select(id) }, role && faint(`${role} `), graph.nodes[id].text);
  const operand = (value) => (typeof value === "number" ? link(value) : html("p", { class: "code" }, ` ${value}`));
  const roleOf = ({ kind, state }) => (kind === "value" ? "" : (state ?? kind));
  const place = ([file, line, column], depth) => {
    const text = Object.hasOwn(sources, file) ? sources[file][line] : undefined;
    const where = html("p", { class: "faint" }, `${depth ? "inlined at " : ""}${file}:${line}:${column}`);
    return html("div", {}, where, text !== undefined && quote(text, column));
  };
  const facts = [...(node.facts ?? []), ...(node.claim ? [`is ${node.claim} from its guard on`] : [])];
  return [
    html("h2", {}, "Node"),
    html("p", { class: "code" }, node.text),
    section("Source", graph.placesOf(node), place),
    section("Known facts", facts, (fact) => html("p", {}, fact)),
    section("Operands", node.operands ?? [], operand),
    section("States and guard", graph.inputsOf(node).filter(roleOf), (edge) => link(edge.from, roleOf(edge))),
    section("Goes to", node.target === undefined ? [] : [node.target], (id) => link(id)),
    section("Reached from", graph.exitsTo(node), (exit) => link(exit.id)),
    section("Users", graph.usesOf(node), (edge) => link(edge.to, roleOf(edge))),
  ].flat();
}

/** A remark leads to the node at its place in the source, if the graph has one. */
export function describeRemarks(title, remarks, graph, select) {
  const nodes = Map.groupBy(graph.list, (node) => String(graph.placesOf(node)[0]));
  // Code that was inlined several times has each remark several times.
  const distinct = new Map(remarks.map((remark) => [`${remark.at} ${remark.text}`, remark]));
  return section(title, [...distinct.values()], ({ text, at }) => {
    const node = at && nodes.get(String(at))?.at(-1);
    const words = [at && faint(`${at[1]}:${at[2]} `), text];
    return node ? html("button", { click: () => select(node.id) }, words) : html("p", { class: "remark" }, words);
  });
}
