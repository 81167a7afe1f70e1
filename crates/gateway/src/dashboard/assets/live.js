// Hearing of changes. A browser allows a host only six connections, so one tab holds the event
// stream and tells the rest.

import { edition, refresh } from "./page.js";

const RETRY_MILLISECONDS = 2000;
/** A burst of changes is drawn once. */
const GATHER_MILLISECONDS = 150;
const ASK = "ask";
const OFFLINE = "offline";

let isDue = false;

export function stayCurrent() {
  const tabs = new BroadcastChannel(document.baseURI);
  /** @type {string | undefined} What the stream last said, in the tab that holds it. */
  let latest;

  /** @param {string} news */
  const tell = (news) => {
    latest = news;
    tabs.postMessage(news);
    hear(news);
  };
  const listen = () => {
    const stream = new EventSource("api/events");
    stream.onmessage = (event) => tell(event.data);
    stream.onerror = () => {
      stream.close();
      // Leaving the page breaks the stream too, and is no news.
      setTimeout(() => tell(OFFLINE), RETRY_MILLISECONDS / 2);
      setTimeout(listen, RETRY_MILLISECONDS);
    };
  };
  tabs.onmessage = ({ data }) => {
    if (data !== ASK) hear(data);
    else if (latest) tabs.postMessage(latest);
  };
  tabs.postMessage(ASK);
  navigator.locks.request(document.baseURI, () => new Promise(listen));

  // Hand edits make no event, and are made in another window.
  const onReturn = () => document.hidden || refresh();
  document.addEventListener("visibilitychange", onReturn);
  window.addEventListener("focus", onReturn);
}

/** @param {string} news */
function hear(news) {
  document.getElementById("offline")?.toggleAttribute("hidden", news !== OFFLINE);
  if (news === OFFLINE || news === edition() || document.hidden || isDue) return;
  isDue = true;
  setTimeout(() => {
    isDue = false;
    refresh();
  }, GATHER_MILLISECONDS);
}
