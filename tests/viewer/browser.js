// Makes pages with Weir's tools, and opens them in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const build = process.env.WEIR_BUILD ?? fileURLToPath(new URL("../../build", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "weir-viewer-"));
let pages = 0;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});

export async function close() {
  await browser.close();
  rmSync(folder, { recursive: true });
}

/** Returns the path of the page for a source file: LLVM IR goes to weir-opt, and all else to weir-cc. */
export function makePage(name, source, ...options) {
  const page = join(folder, `${++pages}.html`);
  writeFileSync(join(folder, name), source);
  const [tool, ...flags] = name.endsWith(".ll")
    ? ["weir-opt", `--html=${page}`]
    : ["weir-cc", "-O2", "-c", `-fweir-html=${page}`];
  execFileSync(join(build, "bin", tool), [...flags, ...options, name], {
    cwd: folder,
  });
  return page;
}

export class Viewer {
  #faults = [];

  static async open(path, options) {
    const viewer = new Viewer();
    const page = (viewer.page = await browser.newPage({
      viewport: { width: 1400, height: 900 },
      offline: true,
      ...options,
    }));
    const url = pathToFileURL(path).href;
    page.on("pageerror", (error) => viewer.#faults.push(error.message));
    page.on("console", (message) => viewer.#faults.push(message.text()));
    page.on(
      "request",
      (request) => request.url() === url || /^(data|blob):/.test(request.url()) || viewer.#faults.push(request.url()),
    );
    await page.goto(url);
    await viewer.settle();
    return viewer;
  }

  /** Waits for the drawing. No error, log line or request may have occurred. */
  async settle() {
    await this.page.waitForSelector('body[aria-busy="false"]', {
      timeout: 120_000,
    });
    assert.deepEqual(this.#faults, []);
  }

  async click(target) {
    await (typeof target === "string" ? this.page.locator(target) : target).first().click();
    await this.settle();
  }

  async press(key) {
    await this.page.keyboard.press(key);
    await this.settle();
  }

  /** Picks a row of "functions" or "steps". */
  choose(list, name) {
    return this.click(this.page.locator(`#${list} button`).filter({ has: this.page.getByText(name, { exact: true }) }));
  }

  node(text) {
    return this.page.locator("#drawing .node", { hasText: text });
  }

  texts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  count(selector) {
    return this.page.locator(selector).count();
  }
}
