// How a browser gets in and stays in, and what other servers on this machine learn of that.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { launch, open } from "./session.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launch();
after(() => browser.close());

/**
 * Makes a change, which takes both the cookie and the token.
 * @param {Page} page
 */
async function requireSignedIn(page) {
  await page.getByRole("button", { name: "Reload" }).click();
  await page.locator("#toasts").getByText("Reloaded the catalog").waitFor();
}

/**
 * Empties the list, which may hold only what is expected.
 * @param {string[]} complaints
 * @param {RegExp} expected
 */
function excuse(complaints, expected) {
  const others = complaints.splice(0).filter((it) => !expected.test(it));
  assert.deepEqual(others, []);
}

test("a browser that a file hands the link to stays signed in", async (t) => {
  const { page, profile, context, link, home } = await open(t, browser);
  await page.evaluate(() => localStorage.clear());
  await page.goto("about:blank");
  await context.clearCookies();
  profile.write(".", { "open.html": `<meta http-equiv=refresh content="0;url=${link}">` });

  await page.goto(pathToFileURL(`${profile.home}/open.html`).href, { waitUntil: "commit" });

  await page.waitForURL(home);
  await requireSignedIn(page);
  assert.equal((await page.reload())?.status(), 200);
});

test("another server on this machine is sent neither the cookie nor its path", async (t) => {
  const { page, context, home, complaints } = await open(t, browser);
  /** @type {string[]} */
  const heard = [];
  const server = http.createServer((request, response) => {
    heard.push(`${request.url} ${request.rawHeaders}`);
    response.writeHead(200, { "Content-Type": "text/html", "Set-Cookie": "own=1" }).end("Other");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const other = `http://127.0.0.1:${Object(server.address()).port}`;
  const [cookie] = await context.cookies();
  assert(cookie);

  await page.evaluate((other) => location.assign(other), other);
  await page.waitForURL(other);
  const told = await page.evaluate(() => [document.referrer, document.cookie, localStorage.length]);
  for (const path of ["/", "/skills", "/api/skills"]) await page.goto(other + path);

  assert.deepEqual(told, ["", "own=1", 0]);
  assert(heard.join().includes("Cookie,own=1"), "the browser does send it cookies");
  for (const secret of [cookie.value, new URL(home).pathname]) {
    assert(!heard.join().includes(secret), `it was sent ${secret}`);
  }
  assert.equal((await page.goto(home))?.status(), 200);
  excuse(complaints, new RegExp(`^${other}`));
});

test("a bookmark and an old tab find a Gateway that was started again", async (t) => {
  const { page, profile, context, url, complaints } = await open(t, browser);
  await page.goto("./activity");
  profile.anyy("gateway", "stop");
  profile.anyy("gateway", "start", "--port", new URL(url).port);

  const tab = await context.newPage();
  await tab.goto(profile.anyy("dashboard").link);
  const home = tab.url();

  await page.waitForURL(`${home}activity`);
  await tab.goto(url, { waitUntil: "commit" });
  await tab.waitForURL(home);
  await requireSignedIn(tab);
  await context.close();
  excuse(complaints, /net::ERR_|status of 401/);
});
