// Every page in both themes and at both widths: accessible, and no wider than its window.

import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";

import { hostile, library, releaseNotes } from "./samples.js";
import { launch, open, requireAccessible } from "./session.js";

const PAGES = {
  skills: "./",
  "no-match": "./?q=nothing+like+this",
  removed: "./?state=removed",
  instructions: "./skills/release-notes",
  files: "./skills/release-notes/files?path=scripts/collect.py",
  inspection: "./skills/release-notes/inspection",
  history: "./skills/release-notes/history",
  diff: "./skills/release-notes/diff?from=v3&to=v4",
  rollback: "./skills/release-notes/rollback?to=v2",
  edits: "./skills/meeting-notes/edits",
  uninstalled: "./skills/old-deploy",
  broken: "./skills/triage",
  activity: "./activity",
  past: "./activity/library?at=yesterday",
  install: "./install",
};
const WIDTHS = { wide: 1200, phone: 375 };

const browser = await launch();
after(() => browser.close());

/**
 * @param {import("playwright-core").Page} page
 * @param {string} name
 */
async function look(page, name) {
  for (const [size, width] of Object.entries(WIDTHS)) {
    await page.setViewportSize({ width, height: 760 });
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      if (process.env.SCREENSHOTS) {
        const file = path.join(process.env.SCREENSHOTS, `${name}-${size}-${colorScheme}.png`);
        await page.screenshot({ path: file, fullPage: true, caret: "initial" });
      }
      // Colours do not depend on the width, nor the layout on the theme.
      if ((size === "wide") === (colorScheme === "light")) await requireAccessible(page);
    }
    const used = await page.evaluate(() => document.documentElement.scrollWidth);
    assert(used <= width, `${name} is ${used} pixels wide in a window of ${width}`);
  }
}

test("the pages of a library in use", async (t) => {
  const { page, profile } = await open(t, browser, library());
  await page.locator(".badge.edited:visible").waitFor();
  for (const [name, address] of Object.entries(PAGES)) {
    if (address !== "./") await page.goto(address);
    await t.test(name, () => look(page, name));
  }

  await page.setInputFiles("#package", profile.zip("release-notes", releaseNotes(4)));
  await page.getByText("What changes").waitFor();
  await t.test("replacing", () => look(page, "replacing"));

  profile.install("hostile", hostile());
  await page.goto("./skills/hostile");
  await page.getByRole("switch", { name: "Protect hostile" }).click();
  await page.getByRole("button", { name: "Undo" }).focus();
  await t.test("hostile", () => look(page, "hostile"));
});

test("the pages of a new library, and of what goes wrong", async (t) => {
  const { page, context, complaints } = await open(t, browser);
  await look(page, "new");
  await page.goto("./?state=removed");
  const chosen = await page.locator("label", { hasText: "Removed" }).boundingBox();
  assert(chosen && chosen.x + chosen.width <= WIDTHS.phone, "the chosen filter is out of sight");
  await page.goto("./activity");
  await look(page, "no-activity");

  await page.goto("./install");
  const buffer = Buffer.from("Not a ZIP");
  await page.setInputFiles("#package", { name: "notes.zip", mimeType: "application/zip", buffer });
  await page.getByText("notes.zip cannot be installed").waitFor();
  await look(page, "refused");

  await page.goto("./skills/nothing");
  await look(page, "not-found");
  await page.goto("about:blank");
  await context.clearCookies();
  await page.goto("./");
  await look(page, "signed-out");
  const others = complaints.splice(0).filter((it) => !/status of 40[14]/.test(it));
  assert.deepEqual(others, []);
});
