import assert from "node:assert/strict";
import { after, test } from "node:test";
import { close, makePage, Viewer } from "./browser.js";

after(close);

const source = `static int square(int x) { return x * x; }
void fill(int *out, const int *scale, int n, int k) {
  for (int i = 0; i < n; i++)
    out[i] = square(k) + (*scale & 12);
}
int unrelated(void) { return 7; }
`.replaceAll("\n", "\r\n");
const loopPage = makePage("a loop.c", source);

async function openLoop(step, options) {
  const viewer = await Viewer.open(loopPage, options);
  await viewer.choose("functions", "fill");
  await viewer.choose("steps", step);
  await viewer.click("#fit");
  return viewer;
}

const encloses = (outer, inner) =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  inner.x + inner.width <= outer.x + outer.width &&
  inner.y + inner.height <= outer.y + outer.height;
const styleOf = (viewer, selector, property) =>
  viewer.page
    .locator(selector)
    .first()
    .evaluate((element, name) => getComputedStyle(element)[name], property);

test("functions are listed and searched, also those that are gone", async () => {
  const viewer = await Viewer.open(loopPage);
  assert.deepEqual((await viewer.texts("#functions span:first-child")).sort(), ["fill", "square", "unrelated"]);
  await viewer.page.fill("#search", "SQU");
  assert.deepEqual(await viewer.texts("#functions span"), ["square", "gone"]);
  await viewer.press("Enter");
  assert.equal(await viewer.node("mul nsw").count(), 1);
  await viewer.page.fill("#search", "(");
  assert.equal(await viewer.text("#functions"), "No function matches.");
});

test("regions are nested boxes, and no nodes overlap", async () => {
  const viewer = await openLoop("hoist");
  const theta = await viewer.page.locator(".box.theta").boundingBox();
  assert.ok(encloses(await viewer.page.locator(".box.gamma").first().boundingBox(), theta));
  assert.ok(encloses(theta, await viewer.node("store").boundingBox()));
  assert.ok(!encloses(theta, await viewer.node("mul nsw").boundingBox()));
  const boxes = await viewer.page
    .locator("#drawing .node rect")
    .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  assert.ok(boxes.length > 20);
  for (const [i, a] of boxes.entries())
    for (const b of boxes.slice(i + 1))
      assert.ok(a.right <= b.left + 1 || b.right <= a.left + 1 || a.bottom <= b.top + 1 || b.bottom <= a.top + 1);
});

test("the four kinds of edges look different, and each can be hidden", async () => {
  const viewer = await openLoop("hoist");
  const kinds = ["value", "state", "guard", "exit"];
  const colours = await Promise.all(kinds.map((kind) => styleOf(viewer, `.edge.${kind}`, "stroke")));
  assert.equal(new Set(colours).size, 4);
  for (const kind of kinds) {
    assert.ok(await viewer.count(`.edge.${kind}`));
    await viewer.click(`#show-${kind}`);
    assert.equal(await viewer.count(`.edge.${kind}`), 0);
  }
});

test("captured values become ports on request", async () => {
  const viewer = await openLoop("hoist");
  assert.equal(await viewer.count(".capture"), 0);
  const [product] = (await viewer.node("mul nsw").textContent()).split(" ");
  await viewer.click("#captures");
  // One on the theta, and one in its body.
  assert.equal((await viewer.texts(".capture")).filter((name) => name === product).length, 2);
});

test("a step marks what its pass changed, and says why", async () => {
  const viewer = await openLoop("hoist");
  assert.match(await viewer.text("#drawing .moved"), /mul nsw/);
  assert.doesNotMatch(await viewer.text("#drawing :is(.moved, .added, .rewired)"), /store|load/);
  assert.match(
    await viewer.text("#remarks"),
    /hoisted the mul out of a loop.*did not hoist the load: the loop may write/,
  );
  await viewer.choose("steps", "inline");
  assert.match(await viewer.text("#drawing .added"), /mul nsw/);
  await viewer.click("#before");
  assert.match(await viewer.text("#drawing .removed"), /call i32 @square/);
  const visited = [];
  for (let left = await viewer.count("#drawing :is(.removed, .moved, .rewired)"); left > 0; --left) {
    await viewer.press("n");
    visited.push(await viewer.text("#node > .code"));
  }
  assert.equal(new Set(visited).size, visited.length);
  assert.match(visited.join(), /call i32 @square/);
});

test("a click shows operands, users, facts and the source line", async () => {
  const viewer = await openLoop("hoist");
  await viewer.click(viewer.node("= and i32"));
  assert.match(await viewer.text('[aria-label="Operands"]'), /load i32.* 12$/);
  assert.match(await viewer.text('[aria-label="Users"]'), /add nsw/);
  assert.match(await viewer.text('[aria-label="Known facts"]'), /is one of 0, 4, 8, 12|is in 0 to 12.*multiple of 4/);
  assert.equal(await viewer.text('[aria-label="Source"]'), "a loop.c:4:34out[i] = square(k) + (*scale & 12);");
  assert.equal(await viewer.text("mark"), "&");
  await viewer.click('[aria-label="Operands"] button');
  assert.match(await viewer.text('[aria-label="States and guard"]'), /memory theta.*guard theta/);
});

test("the selection follows a node through the passes, and inlined code names its call", async () => {
  const viewer = await openLoop("inline");
  await viewer.click(viewer.node("mul nsw"));
  assert.match(await viewer.text('[aria-label="Source"]'), /a loop.c:1:.*inlined at a loop.c:4:14/);
  while (await viewer.page.isEnabled("#next")) {
    await viewer.press("ArrowRight");
    assert.match(await viewer.text("#node > .code"), /mul nsw/);
  }
});

test("a region folds, stays so in the next step, and unfolds", async () => {
  const viewer = await openLoop("rotate");
  await viewer.click(viewer.node(/^body$/));
  assert.equal(await viewer.node("store").count(), 0);
  await viewer.press("ArrowRight");
  assert.equal(await viewer.node("store").count(), 0);
  await viewer.click("#drawing .hidden");
  assert.equal(await viewer.node("store").count(), 1);
});

test("dragging pans, and the wheel zooms about the pointer", async () => {
  const viewer = await openLoop("hoist");
  const { mouse } = viewer.page;
  const place = () => viewer.node("store").locator("rect").boundingBox();
  const start = await place();
  await mouse.move(start.x, start.y);
  await mouse.down();
  await mouse.move(start.x + 40, start.y - 30);
  await mouse.up();
  const panned = await place();
  assert.deepEqual([panned.x - start.x, panned.y - start.y].map(Math.round), [40, -30]);
  assert.equal(await viewer.count("#selection *"), 0);
  const camera = await viewer.page.getAttribute("#camera", "transform");
  await mouse.wheel(0, -300);
  await viewer.page.waitForSelector(`#camera:not([transform="${camera}"])`);
  const zoomed = await place();
  assert.ok(zoomed.width > 1.5 * panned.width && Math.abs(zoomed.x - panned.x) < 3);
});

test("the theme follows the system, and can be switched", async () => {
  const viewer = await Viewer.open(loopPage, { colorScheme: "dark" });
  const brightness = async () => Number((await styleOf(viewer, "body", "backgroundColor")).match(/\d+/)[0]);
  assert.ok((await brightness()) < 60);
  await viewer.click("#theme");
  assert.ok((await brightness()) > 200);
});

test("names, strings and source lines stay text", async () => {
  const markup = "</script><img src=x onerror=console.log(1)><!--&amp;";
  const odd = `int __proto__(int x) __asm__("${markup}\\xff");\nint __proto__(int x) { return x * 3; } // ${markup} é\n`;
  const viewer = await Viewer.open(makePage("<b>&'\".c", odd));
  assert.equal(await viewer.text("#title"), "<b>&'\".c");
  assert.equal(await viewer.text("#functions span:first-child"), `${markup}\ufffd`);
  await viewer.click(viewer.node("mul"));
  assert.ok((await viewer.text(".source")).endsWith(`// ${markup} é`));
  assert.equal(await viewer.count("img, b"), 0);
});

test("C++ names are demangled, and exceptions are drawn", async () => {
  const throwing = "struct Lock { ~Lock(); }; void work(); namespace app { void run(int) { Lock lock; work(); } }";
  const viewer = await Viewer.open(makePage("lock.cpp", throwing));
  assert.deepEqual(await viewer.texts("#functions span:first-child"), ["app::run(int)"]);
  assert.match(await viewer.text("#drawing"), /gamma invoke.*returns.*unwinds.*landingpad/);
});

test("skipped, unnamed and missing functions are explained", async () => {
  const viewer = await Viewer.open(
    makePage("odd.ll", "define void @0() { ret void }\ndefine void @co() presplitcoroutine { ret void }"),
  );
  assert.deepEqual(await viewer.texts("#functions span:first-child"), ["@0", "co"]);
  await viewer.choose("functions", "co");
  assert.equal(await viewer.text("#status"), "Weir skipped this function: unsplit coroutine.");
  const empty = await Viewer.open(makePage("none.c", source, "-fweir-function=elsewhere"));
  assert.match(await empty.text("#status"), /none of the functions/);
});

test("an interpreter of 20,000 nodes opens folded, and a change deep in it can be reached", async () => {
  const arm = (
    i,
  ) => `case ${i}: ${[...Array(12).keys()].map((j) => `if (r[${j}] > ${i}) r[${j + 1}] = step(${i * 12 + j});`).join(" ")}
    ${i === 150 ? "r[20] = 1; r[20] = 2;" : ""} break;`;
  const interpreter = `int step(int); void run(int *code, int *r) { for (;;) switch (*code++) {
    ${[...Array(200).keys()].map(arm).join("\n")} default: return; } }`;
  const raw = makePage("interpreter.c", interpreter, "-fweir-without=inline,seo,simplify,forward,carry,hoist,rotate");
  const viewer = await Viewer.open(raw);
  assert.match(await viewer.text("#status"), /: [2-9]\d,\d{3} nodes/);
  assert.equal(await viewer.node(/^arm \^\d+: \d+$/).count(), 200);
  assert.ok((await viewer.count("#drawing .node")) < 500);
  await viewer.choose("steps", "dead-stores");
  await viewer.click("#before");
  await viewer.press("n");
  assert.match(await viewer.text("#drawing .node.removed"), /store 1,/);
  assert.ok(
    encloses(await viewer.page.locator("#canvas").boundingBox(), await viewer.page.locator(".selected").boundingBox()),
  );
});

test("deep nesting and long straight code open folded", async () => {
  const deep = `void g(int); void deep(int x) { ${[...Array(200).keys()].map((i) => `if (x > ${i}) { g(${i});`).join("")}${"g(-1);}".repeat(200)} }`;
  const long = `void wide(void) { ${[...Array(5000).keys()].map((i) => `g(${i});`).join("")} }`;
  const viewer = await Viewer.open(makePage("shapes.c", `${deep}\n${long}`, "-fbracket-depth=1000"));
  for (const name of ["deep", "wide"]) {
    await viewer.choose("functions", name);
    assert.ok((await viewer.count("#drawing .hidden")) > 0 && (await viewer.count("#drawing .node")) < 500);
  }
});
