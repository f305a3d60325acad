// The page's state, and what the controls do to it.
import { Box, Folding } from "weir/boxes";
import { Canvas } from "weir/canvas";
import { Changes } from "weir/changes";
import { describeNode, describeRemarks } from "weir/details";
import { byId, counted, html, show } from "weir/dom";
import { Drawing } from "weir/draw";
import { Layout } from "weir/layout";
import { Graph } from "weir/model";
import { unpackJson } from "weir/packed";

const maxListed = 200;
const edgeKinds = ["value", "state", "guard", "exit"];

const { title, functions, sources } = await unpackJson("index");
const canvas = new Canvas(byId("canvas"), byId("camera"), (target) => act(() => click(target)));
let lambda;
/** The step, its graph and that graph's place among the steps, with all that belongs to its drawing. */
let view;

// Actions wait for the layout engine, and each starts from what the last one left.
let actions = Promise.resolve();
let unfinished = 0;
function act(action) {
  document.body.ariaBusy = ++unfinished > 0;
  actions = actions
    .then(action)
    .catch((error) => {
      show("status", `The viewer failed: ${error.message}`);
      reportError(error);
    })
    .finally(() => (document.body.ariaBusy = --unfinished > 0));
}

function row(text, note, isCurrent, action, attributes) {
  const own = {
    class: "row",
    "aria-current": isCurrent,
    click: () => act(action),
  };
  return html("button", { ...own, ...attributes }, html("span", {}, text), html("span", { class: "faint" }, note));
}

function listFunctions() {
  const wanted = byId("search").value.trim().toLowerCase();
  const found = functions.filter((each) => `${each.title}\n${each.name}`.toLowerCase().includes(wanted));
  const rows = found.slice(0, maxListed).map((each) => {
    const note = each.skipped ? "skipped" : each.isLeft ? String(each.steps.at(-1).size) : "gone";
    return row(each.title, note, each === lambda, () => openFunction(each), {
      title: `${each.title}\n${each.name}`,
    });
  });
  const rest =
    found.length > maxListed ? `and ${found.length - maxListed} more` : !found.length && "No function matches.";
  show("functions", rows, rest && html("p", { class: "faint" }, rest));
}

function listSteps() {
  const rows = lambda.steps.map(({ pass, size }, i) => row(pass, String(size), i === view.step, () => openStep(i)));
  show(
    "steps",
    rows,
    !lambda.isLeft && html("p", { class: "gone" }, "Then it was removed: inlined everywhere, or unused."),
  );
}

function enableControls() {
  byId("previous").disabled = byId("before").disabled = !view?.step;
  byId("next").disabled = !view || view.step === lambda.steps.length - 1;
  byId("change").disabled = !view?.marks.size;
}

function showStatus() {
  const { step, shown, graph, changes } = view;
  const marks = changes
    ? [...changes.marksAfter.values(), ...changes.marksBefore.values().filter((mark) => mark === "removed")]
    : [];
  const counts = [...Map.groupBy(marks, String)].map(([mark, all]) =>
    html("span", { class: mark }, `${all.length} ${mark}`),
  );
  show(
    "status",
    `${shown === step ? "After" : "Before"} ${lambda.steps[step].pass}: ${counted(graph.list.length, "node")}`,
    counts,
  );
}

async function openFunction(chosen) {
  [lambda, view] = [chosen];
  listFunctions();
  if (chosen.steps.length) return openStep(chosen.steps.length - 1);
  for (const id of ["steps", "drawing", "selection", "node", "remarks"]) show(id);
  show("status", `Weir skipped this function: ${chosen.skipped}.`);
  enableControls();
}

async function openStep(step) {
  if (!lambda?.steps[step]) return;
  const old = view;
  const load = async (i) => old?.graphs.get(i) ?? new Graph(await unpackJson(lambda.steps[i].graph));
  const graphs = new Map();
  for (const i of step ? [step - 1, step] : [step]) graphs.set(i, await load(i));
  const changes = old?.step === step ? old.changes : step ? new Changes(...graphs.values()) : undefined;
  const shown = step && byId("before").checked ? step - 1 : step;
  const graph = graphs.get(shown);
  const marks = changes?.[shown === step ? "marksAfter" : "marksBefore"] ?? new Map();
  view = {
    step,
    shown,
    graphs,
    graph,
    changes,
    marks,
    folding: new Folding(Box.of(graph)),
  };
  if (old) carryOver(old);
  await redraw();
  if (view.selected !== undefined)
    canvas.follow(old.drawing.placeOf(old.selected), view.drawing.placeOf(view.selected));
  else if (!old || canvas.isFramed) canvas.frame(view.drawing.bounds);
  listSteps();
  enableControls();
  showStatus();
  const pick = (id) => act(() => select(id));
  show(
    "remarks",
    describeRemarks(`Done by ${lambda.steps[step].pass}`, lambda.steps[step].remarks, graph, pick),
    describeRemarks("Left undone in the end", lambda.missed, graph, pick),
  );
}

/** The selection and the folds follow their nodes from one graph to another. */
function carryOver(old) {
  const isForward = old.shown < view.shown;
  const [earlier, later] = isForward ? [old, view] : [view, old];
  const known = [view, old].find(({ step }) => step === later.shown && step === earlier.shown + 1)?.changes;
  const ids = (known ?? new Changes(earlier.graph, later.graph))[isForward ? "forward" : "backward"];
  view.folding.adopt(old.folding, (id) => ids.get(id));
  view.selected = ids.get(old.selected);
  if (view.selected !== undefined) view.folding.reveal(view.selected);
}

async function redraw() {
  const { graph, folding, marks } = view;
  const kinds = new Set(edgeKinds.filter((kind) => byId(`show-${kind}`).checked));
  const layout = new Layout(graph, folding, {
    kinds,
    showsCaptures: byId("captures").checked,
  });
  view.drawing = new Drawing(graph, await layout.figureOf(folding.root), marks, kinds.has("exit"));
  show("drawing", view.drawing.elements);
  showSelection();
}

function showSelection() {
  const node = view.graph.nodes[view.selected];
  show("selection", node && view.drawing.highlight(node));
  const hint = html("p", { class: "faint" }, "Click a node for its operands, users, facts and source line.");
  show(
    "node",
    node ? describeNode(view.graph, node, sources, (id) => act(() => select(id))) : [html("h2", {}, "Node"), hint],
  );
}

async function select(id) {
  view.selected = id;
  if (view.folding.reveal(id)) await redraw();
  else showSelection();
  canvas.bringIntoView(view.drawing.placeOf(id));
}

async function click(target) {
  if (!view) return;
  const { node, fold } = target.closest("[data-node], [data-fold]")?.dataset ?? {};
  const place = view.drawing.boxes.get(fold);
  if (place) {
    view.folding.toggle(place.box);
    await redraw();
    canvas.follow(place, view.drawing.boxes.get(fold) ?? place);
  } else {
    view.selected = node && Number(node);
    showSelection();
  }
}

async function selectNextChange() {
  const ids = [...view.marks.keys()].sort((a, b) => a - b);
  if (ids.length) await select(ids.find((id) => id > (view.selected ?? -1)) ?? ids[0]);
}

async function changeDisplay() {
  const old = view.drawing;
  await redraw();
  const anchor = view.selected ?? view.folding.root.children[0].first;
  canvas.follow(old.placeOf(anchor), view.drawing.placeOf(anchor));
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** By element: the action, and the key that also starts it. */
const controls = {
  previous: [() => openStep(view.step - 1), "ArrowLeft"],
  next: [() => openStep(view.step + 1), "ArrowRight"],
  before: [() => openStep(view.step), "b"],
  change: [selectNextChange, "n"],
  captures: [changeDisplay, "c"],
  "zoom-in": [() => canvas.zoom(1.25), "+"],
  "zoom-out": [() => canvas.zoom(0.8), "-"],
  fit: [() => canvas.fit(view.drawing.bounds), "f"],
  ...Object.fromEntries(edgeKinds.map((kind) => [`show-${kind}`, [changeDisplay]])),
};
for (const [id, [action]] of Object.entries(controls))
  byId(id).addEventListener("click", () => act(() => view && action()));
byId("theme").addEventListener("click", switchTheme);
byId("search").addEventListener("input", listFunctions);
document.addEventListener("keydown", ({ key, target, ctrlKey, altKey, metaKey }) => {
  if (ctrlKey || altKey || metaKey) return;
  if (target !== byId("search")) byId(Object.keys(controls).find((id) => controls[id][1] === key))?.click();
  else if (key === "Enter") byId("functions").querySelector("button")?.click();
});

document.title = `${title} · Weir`;
show("title", title);
if (functions.length) act(() => openFunction(functions.find((each) => each.isLeft && !each.skipped) ?? functions[0]));
else act(() => show("status", "The input has none of the functions that were asked for."));
