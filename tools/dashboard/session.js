// A throwaway profile, its Gateway, and a real browser that is signed in to it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export class Profile {
  home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "anyy-")));
  /** The time that commands record. By default the real one. */
  clock = "";

  /**
   * @param {string[]} words
   * @returns {any} What the command prints with `--json`.
   */
  anyy(...words) {
    const env = { HOME: this.home, PATH: process.env.PATH, TZ: "UTC", ANYY_CLOCK: this.clock };
    const program = process.env.ANYY ?? assert.fail("run tools/check_dashboard.sh");
    const options = { env, cwd: this.home, maxBuffer: 1 << 26 };
    return JSON.parse(execFileSync(program, ["--json", ...words], options).toString());
  }

  /**
   * @param {string} name
   * @returns {any} Its row in `skills list`, if it has one.
   */
  skill(name) {
    return this.anyy("skills", "list").skills.find((/** @type {any} */ it) => it.name === name);
  }

  /**
   * @param {string} folder In the home.
   * @param {Record<string, string>} files
   */
  write(folder, files) {
    for (const [name, text] of Object.entries(files)) {
      const file = path.join(this.home, folder, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
  }

  /**
   * @param {string} name
   * @param {Record<string, string>} files
   */
  edit(name, files) {
    this.write(`.anyy/profiles/default/skills/${name}`, files);
  }

  /**
   * @param {string} name
   * @param {Record<string, string>} files
   * @returns {string} The path of a package of them.
   */
  zip(name, files) {
    const folder = path.basename(fs.mkdtempSync(path.join(this.home, "package-")));
    this.write(`${folder}/${name}`, files);
    this.anyy("skills", "pack", `${folder}/${name}`, "-o", `${folder}/${name}.zip`);
    return path.join(this.home, folder, `${name}.zip`);
  }

  /**
   * @param {string} name
   * @param {Record<string, string>} files
   */
  install(name, files, message = "") {
    this.anyy("skills", "install", "--force", "-m", message, this.zip(name, files));
  }
}

export function launch() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const executablePath = folders.map((it) => path.join(it, "chromium")).find(fs.existsSync);
  assert(executablePath, "there is no chromium on the PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Opens the Dashboard for the length of a test, which fails if a page logs an error that is still
 * in `complaints` at its end, opens a dialog, or asks any other server for anything.
 * @param {import("node:test").TestContext} test
 * @param {import("playwright-core").Browser} browser
 */
export async function open(test, browser, profile = new Profile()) {
  profile.anyy("gateway", "start", "--port", "0");
  /** @type {{link: string, url: string}} */
  const { link, url } = profile.anyy("dashboard");
  const firstPage = (await fetch(link, { redirect: "manual" })).headers.get("location") ?? "";
  const home = new URL(".", url + firstPage).href;
  const context = await browser.newContext({ baseURL: home, reducedMotion: "reduce" });
  /** @type {string[]} */
  const complaints = [];
  test.after(async () => {
    await context.close();
    profile.anyy("gateway", "stop");
    fs.rmSync(profile.home, { recursive: true });
    assert.deepEqual(complaints, []);
  });
  context.on("console", (it) => it.type() === "error" && complaints.push(it.text()));
  context.on("weberror", (it) => complaints.push(`${it.error()}`));
  context.on("dialog", (it) => complaints.push(`a dialog: ${it.message()}`) && it.dismiss());
  context.on("request", (it) => {
    if (![url, "file:"].some((start) => it.url().startsWith(start))) complaints.push(it.url());
  });
  const page = await context.newPage();
  await page.goto(link);
  return { profile, context, page, link, url, home, complaints };
}

/**
 * Fails on any serious or critical finding of axe.
 * @param {Page} page
 */
export async function requireAccessible(page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  /** @type {axe.AxeResults} */
  const { violations } = await page.evaluate(
    "axe.run({ resultTypes: ['violations'], preload: false })",
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const found = serious.map(
    ({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`,
  );
  assert.deepEqual(found, [], page.url());
}
