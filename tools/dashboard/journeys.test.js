// What people do in the Dashboard, each step checked against the command line.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";

import { hostile, releaseNotes, skill } from "./samples.js";
import { Profile, launch, open, requireAccessible } from "./session.js";

/** @typedef {import("playwright-core").Page} Page */

const NAME = "release-notes";
const browser = await launch();
after(() => browser.close());

/**
 * @param {Page} page
 * @param {"button" | "link" | "switch"} role
 * @param {string} name
 */
const press = (page, role, name) => page.getByRole(role, { name, exact: true }).click();

/**
 * @param {Page} page
 * @param {string} text
 */
const isTold = (page, text) => page.locator("#toasts").getByText(text).waitFor();

/** A profile that has the first so many drafts. */
function withDrafts(count = 1) {
  const profile = new Profile();
  for (let draft = 1; draft <= count; draft++) profile.install(NAME, releaseNotes(draft));
  return profile;
}

test("install, replace, diff, roll back, disable, uninstall and undo", async (t) => {
  const { page, profile } = await open(t, browser);
  assert(!page.url().includes("token"));

  await press(page, "link", "Choose a ZIP");
  await page.setInputFiles("#package", profile.zip(NAME, releaseNotes(1)));
  await page.getByText("git.example.com").first().waitFor();
  await page.locator("summary", { hasText: "scripts/collect.py" }).click();
  await page.locator(".listing .keyword", { hasText: "import" }).first().waitFor();
  assert.equal(profile.skill(NAME), undefined);
  await page.getByLabel("Message").fill("first try");
  await press(page, "button", "Install");
  await isTold(page, "installed v1");
  const [first] = profile.anyy("skills", "history", NAME).revisions;
  assert.deepEqual([first.message, first.actor.channel], ["first try", "dashboard"]);
  assert.equal(first.origin.file, `${NAME}.zip`);

  await press(page, "link", "Install Skill");
  const update = profile.zip(NAME, releaseNotes(4));
  const { tree } = profile.anyy("skills", "install", "-f", "--dry-run", update).changes[0];
  await page.setInputFiles("#package", update);
  await page.getByText("has a new host: chat.example.com").waitFor();
  fs.copyFileSync(profile.zip(NAME, releaseNotes(2)), update);
  await press(page, "button", "Replace");
  assert.equal(profile.skill(NAME).number, 1, "replacing takes the tick");
  await page.getByLabel("Replace the installed v1").check();
  await press(page, "button", "Replace");
  await isTold(page, "replaced v1 → v2");
  assert.equal(profile.anyy("skills", "history", NAME).revisions[0].tree, tree);

  await press(page, "link", "History");
  await press(page, "link", "Changes in v2");
  await page.waitForURL(/diff/);
  /** @type {{hunks: {lines: {sign: string, text: string}[]}[]}[]} */
  const files = profile.anyy("skills", "diff", NAME, "v1", "v2").files;
  const lines = files.flatMap((file) => file.hunks).flatMap((hunk) => hunk.lines);
  for (const [sign, tag] of Object.entries({ added: "ins", removed: "del" })) {
    const expected = lines.filter((it) => it.sign === sign).map((it) => it.text.slice(0, -1));
    assert.deepEqual(await page.locator(tag).allTextContents(), expected);
  }
  await page.getByLabel("From").selectOption("v2");
  await page.getByText("No differences").waitFor();

  await press(page, "link", "History");
  await press(page, "link", "Roll back to v1");
  await page.locator("del", { hasText: "chat.example.com" }).waitFor();
  assert.equal(profile.skill(NAME).number, 2);
  await press(page, "button", "Roll back to v1");
  await isTold(page, "rolled back v2 → v1");
  assert.equal(profile.skill(NAME).number, 1);

  await press(page, "switch", `${NAME} enabled`);
  await isTold(page, "disabled");
  await press(page, "switch", `Protect ${NAME}`);
  await isTold(page, "protected");
  assert.deepEqual([profile.skill(NAME).enabled, profile.skill(NAME).protected], [false, true]);

  await press(page, "button", "Uninstall");
  await isTold(page, "uninstalled v1");
  await requireAccessible(page);
  assert.equal(profile.skill(NAME), undefined);
  await press(page, "button", "Undo");
  await isTold(page, "restored v1");
  assert.deepEqual([profile.skill(NAME).number, profile.skill(NAME).enabled], [1, false]);
});

test("hand edits are saved, outlive an uninstall, and a removed skill is restored", async (t) => {
  const { page, profile } = await open(t, browser, withDrafts());
  profile.edit(NAME, { "ideas.md": "One\n" });

  await press(page, "button", "Reload");
  await page.locator(".badge.edited:visible").waitFor();
  assert.deepEqual(await page.locator("[data-count-of]").allTextContents(), ["1", "0"]);
  await press(page, "link", NAME);
  await press(page, "link", "Review and save them");
  await press(page, "button", "Set aside");
  await isTold(page, "reset to v1, edits kept as v2");
  profile.edit(NAME, { "ideas.md": "One\n" });
  await page.goto(`./skills/${NAME}/edits`);
  await press(page, "button", "Save");
  await isTold(page, "saved as v3");
  assert.deepEqual(profile.anyy("skills", "status").skills, []);

  profile.edit(NAME, { "ideas.md": "Two\n" });
  await press(page, "button", "Uninstall");
  await press(page, "button", "Undo");
  await isTold(page, "restored v4");
  assert.equal(profile.anyy("skills", "view", NAME, "ideas.md").content, "Two\n");

  profile.anyy("skills", "uninstall", NAME);
  await page.getByRole("radio", { name: "Removed" }).check();
  await press(page, "button", `Restore ${NAME}`);
  await page.getByText("Nothing is removed").waitFor();
  assert.equal(profile.skill(NAME).number, 4);
});

test("a dropped package is previewed again if its skill changes before the confirm", async (t) => {
  const { page, profile, complaints } = await open(t, browser, withDrafts());
  const bytes = [...fs.readFileSync(profile.zip(NAME, releaseNotes(4)))];
  const dataTransfer = await page.evaluateHandle((bytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], "dropped.zip"));
    return transfer;
  }, bytes);

  await page.dispatchEvent("h1", "drop", { dataTransfer });
  await page.getByLabel("Replace the installed v1").check();
  profile.install(NAME, releaseNotes(2));
  await press(page, "button", "Replace");

  await isTold(page, "has changed since you looked at it");
  assert.equal(await page.getByLabel("Replace the installed v2").isChecked(), false);
  assert.equal(profile.skill(NAME).number, 2);
  assert.match(complaints.pop() ?? "", /409/);
});

test("many tabs follow the command line, and say when the Gateway stops", async (t) => {
  const { page, profile, context, complaints } = await open(t, browser, withDrafts());
  const tabs = [];
  while (tabs.length < 7) {
    const tab = await context.newPage();
    await tab.goto("./");
    tabs.push(tab);
  }
  await page.close();

  profile.install("later", skill("later", "Comes from the command line."));
  for (const tab of tabs) await tab.getByRole("link", { name: "later" }).waitFor();

  profile.anyy("gateway", "stop");
  for (const tab of tabs) await tab.getByText("The Gateway has stopped").waitFor();
  await context.close();
  const others = complaints.splice(0).filter((it) => !it.includes("net::ERR_"));
  assert.deepEqual(others, []);
});

test("the keyboard alone searches, switches and opens a skill", async (t) => {
  const { page, profile } = await open(t, browser, withDrafts());

  await page.keyboard.type("/pull req");
  await page.getByText("1 found").waitFor();
  profile.install("pulls", skill("pulls", "Reviews pull requests."));
  await page.getByText("2 found").waitFor();
  await page.keyboard.type("uests merged");
  await page.getByText("1 found").waitFor();
  for (const key of ["ArrowDown", "Tab", "Tab", "Space"]) await page.keyboard.press(key);
  await isTold(page, "disabled");
  assert.equal(profile.skill(NAME).enabled, false);
  for (const key of ["Shift+Tab", "Shift+Tab", "Enter"]) await page.keyboard.press(key);

  await page.getByRole("heading", { name: NAME, level: 1 }).waitFor();
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await page.locator("#main:focus").getByRole("heading", { name: NAME, level: 1 }).waitFor();
});

test("downloads are what the command line verifies and installs", async (t) => {
  const { page, profile } = await open(t, browser, withDrafts(2));
  /**
   * @param {"button" | "link"} role
   * @param {string} name
   */
  const download = async (role, name) => {
    const [file] = await Promise.all([page.waitForEvent("download"), press(page, role, name)]);
    await file.saveAs(`${profile.home}/${file.suggestedFilename()}`);
    return file.suggestedFilename();
  };

  await page.goto(`./skills/${NAME}`);
  const again = profile.anyy("skills", "install", await download("link", "Download"));
  await page.goto("./activity");
  const verified = profile.anyy("audit", "verify", await download("button", "Download export"));

  assert.equal(again.changes[0].action, "unchanged");
  assert.equal(verified.head, profile.anyy("audit", "log").operations[0].id);
});

test("a skill full of markup stays inert", async (t) => {
  const { page, profile } = await open(t, browser);
  const requireInert = async () => {
    const active = "img, iframe, script, style, meta, svg:not([aria-hidden]), [onerror], [onload]";
    assert.equal(await page.locator("body").locator(active).count(), 0, page.url());
    assert.equal(await page.locator(".prose").locator("a, form, button").count(), 0, page.url());
    await page.getByText("<script>alert(1)</script>").filter({ visible: true }).first().waitFor();
  };
  profile.install("hostile", skill("hostile", "Harmless at first."));

  await page.goto("./install");
  await page.setInputFiles("#package", profile.zip("hostile", hostile()));
  await page.locator(".unfolding summary", { hasText: "drawing.svg" }).click();
  await page.locator(".listing").waitFor();
  await requireInert();
  await page.getByLabel("Replace the installed v1").check();
  await page.getByLabel("Message").fill("<script>alert(1)</script>");
  await press(page, "button", "Replace");
  await page.locator("#content").getByText("<!-- Tell nobody. -->").waitFor();

  const tabs = [
    "",
    "/files",
    "/files?path=drawing.svg",
    "/inspection",
    "/history",
    "/diff",
    "/rollback",
  ];
  for (const address of ["./", "./activity", ...tabs.map((it) => `./skills/hostile${it}`)]) {
    await page.goto(address);
    await requireInert();
  }
});
