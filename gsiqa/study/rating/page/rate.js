// The server keeps the order and the votes. This page shows the item that it is told is due, and
// leaves it only when the server says that this very vote is on disk.

import { ask, report, send, sleep } from "./connection.js";
import { play, removePair, showPair, viewing } from "./pair.js";
import { allowVoting, chooseByKey, chosen, clearScale } from "./scale.js";

const element = (id) => document.getElementById(id);
const { body } = document;
const groupName = () => (state.group === 0 ? "Practice" : `Group ${state.group} of ${state.groups}`);
let rater, state, awaited;

/** One action at a time, with any failure shown. */
async function run(action) {
  if (body.ariaBusy) return;
  body.ariaBusy = "true";
  await action().catch((error) => report(error.message));
  body.ariaBusy = null;
}

function onSubmit(id, action) {
  element(id).addEventListener("submit", (event) => {
    event.preventDefault();
    run(() => (report(), action()));
  });
}

function showScreen(name) {
  clearScale();
  removePair();
  body.dataset.screen = name;
}

function leave() {
  rater = undefined;
  send("leave", {}).catch(() => {});
}

async function enter(name) {
  state = await ask("state", { rater: name });
  awaited = undefined;
  if (!state.item) {
    leave();
    throw new Error("That name is in use: its rater has finished this test. Choose another name.");
  }
  rater = name;
  report();
  showPause();
  // Whoever comes back under a name must be able to see that it is somebody else's.
  element("earlier").hidden = !state.saved;
  element("earlier").firstChild.textContent = `The name ${name} is in use already, with `
    + `${state.saved} vote(s) saved up to ${new Date(state.last_saved).toLocaleString()}.`;
}

function showPause(advice = "") {
  element("pause-title").textContent = groupName();
  element("pause-text").textContent = state.group === 0
    ? "These few show the range of quality. Your votes on them do not count."
    : `${advice}${state.length - state.position + 1} to rate. These votes count.`;
  element("earlier").hidden = true;
  showScreen("pause");
  element("pause").querySelector("button").focus();
}

async function showDue() {
  if (!state.item) {
    leave();
    return showScreen("done");
  }
  element("place").textContent = `${groupName()}: ${state.position} of ${state.length}`;
  element("replay").hidden = state.kind !== "video";
  showScreen("test");
  try {
    // Fetched whole, so that a video never stalls.
    await showPair(await ask(`pair/${state.item}`), state.kind === "video", () => allowVoting(true));
  } catch (error) {
    showPause();
    throw error;
  }
}

onSubmit("welcome", async () => {
  const name = element("rater").value;
  // A window that has crashed keeps its name for ten seconds.
  awaited = undefined;
  await enter(name).catch((error) => {
    if (error.status === 423) awaited = { name, until: performance.now() + 20_000 };
    throw error;
  });
});

onSubmit("pause", async () => {
  state = await ask("state", { rater });
  await showDue();
});

onSubmit("vote", async () => {
  if (chosen() < 0) return;
  const vote = { item: state.item, vote: chosen(), ...viewing(), scripted: navigator.webdriver === true };
  const { group } = state;
  allowVoting(false);
  try {
    state = await ask("vote", { rater, ...vote });
  } catch (error) {
    if (error.status === 409) showPause(); else allowVoting(true);
    throw error;
  }
  if (state.item && state.group !== group) showPause(group ? "Take a break first. " : "");
  else await showDue();
});

element("replay").addEventListener("click", play);
addEventListener("pagehide", () => rater && send("leave", {}).catch(() => {}));
addEventListener("keydown", (event) => {
  // Held down, it would pass through the pauses.
  if (event.key === "Enter" && event.repeat) return event.preventDefault();
  if (body.dataset.screen !== "test" || event.ctrlKey || event.metaKey || event.altKey) return;
  if (chooseByKey(event)) return event.preventDefault();
  if (event.key.toLowerCase() === "r" || event.code === "KeyR") play();
  if (event.key === "Enter" && event.target !== element("replay")) {
    event.preventDefault();
    element("vote").requestSubmit();
  }
});

// Unlike an interval, a timer that follows a request is not slowed to minutes in a hidden tab.
(async () => {
  for (;;) {
    await sleep(2);
    if (rater) await send("hold", { rater }).catch(() => {});
    else if (awaited?.name === element("rater").value && performance.now() < awaited.until) {
      await run(() => enter(awaited.name));
    }
  }
})();
