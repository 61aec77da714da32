// The server keeps the order and the votes. This page shows the item that it is told is due.

const GRADES = [
  ...["Severely annoying", "Annoying", "Clearly perceptible", "Perceptible", "Slightly perceptible"]
    .flatMap((degree) => [`${degree} everywhere`, `${degree} somewhere`]),
  "Imperceptible",
];
const PROBLEMS = {
  400: "That name cannot be used. Choose another, with a letter or a digit in it.",
  403: "The test was started anew. Reload this page, and enter the same name to go on.",
  500: "Something could not be read or saved. The console of gsiqa rate says what.",
};

const element = (id) => document.getElementById(id);
const key = document.querySelector("meta[name=page-key]").content;
const scale = element("scale");
const grades = GRADES.map((meaning, grade) => {
  const label = scale.appendChild(document.createElement("label"));
  const input = Object.assign(document.createElement("input"), { type: "radio", name: "vote" });
  label.append(input, Object.assign(document.createElement("b"), { textContent: grade }), meaning);
  return input;
});
let rater, state, media, shownAt, lastKey;

const chosen = () => grades.findIndex((input) => input.checked);
const showScreen = (name) => { document.body.dataset.screen = name; };

async function ask(path, body) {
  const options = body && { method: "POST", body: JSON.stringify({ rater, ...body }) };
  const headers = { "X-Page-Key": key, "Content-Type": "application/json" };
  const response = await fetch(path, { headers, ...options }).catch(() => {
    throw new Error("gsiqa rate does not answer. Your earlier votes are safe.");
  });
  // 409: the item had its vote already. The answer still says which one is due.
  if (response.ok || response.status === 409) return response;
  throw new Error(PROBLEMS[response.status] ?? `The server answered ${response.status}.`);
}

/** A form's action: one at a time, and with any failure shown. */
function onSubmit(id, action) {
  element(id).addEventListener("submit", async (event) => {
    event.preventDefault();
    if (document.body.ariaBusy) return;
    document.body.ariaBusy = "true";
    element("problem").hidden = true;
    await action().catch(report);
    document.body.ariaBusy = null;
  });
}

function report(error) {
  Object.assign(element("problem"), { textContent: error.message, hidden: false });
}

async function advance(response) {
  const before = state;
  state = await response.json();
  allowVoting(false);
  element("pair").replaceChildren();
  if (!state.item) return showScreen("done");
  if (before?.group === state.group) return showItem();
  element("pause-title").textContent = groupName();
  element("pause-text").textContent = state.group === 0
    ? "These few show the range of quality. Your votes on them do not count."
    : `${before?.group ? "Take a break first. " : ""}${state.length - state.position + 1} to rate. These votes count.`;
  showScreen("pause");
  element("pause").querySelector("button").focus();
}

function groupName() {
  return state.group === 0 ? "Practice" : `Group ${state.group} of ${state.groups}`;
}

async function showItem() {
  const isVideo = state.kind === "video";
  for (const input of grades) input.checked = false;
  element("place").textContent = `${groupName()}: ${state.position} of ${state.length}`;
  element("replay").hidden = !isVideo;
  showScreen("test");
  if (media) URL.revokeObjectURL(media.src);
  // Fetched whole, so that a video never stalls.
  const content = await (await ask(`pair/${state.item}`)).blob();
  media = document.createElement(isVideo ? "video" : "img");
  media.onerror = () => report(new Error("This browser cannot show the pair. Use Chrome or Edge."));
  media[isVideo ? "onloadeddata" : "onload"] = () => {
    element("pair").replaceChildren(media);
    shownAt = performance.now();
    fit();
    if (isVideo) play(); else allowVoting(true);
  };
  media.onended = () => {
    // Grey again, so that the vote is on the video and not on its last frame.
    media.style.visibility = "hidden";
    allowVoting(true);
  };
  Object.assign(media, { muted: true, src: URL.createObjectURL(content) });
}

function play() {
  media.style.visibility = "";
  media.currentTime = 0;
  media.play().catch(() => {}); // A vote may remove the video while it starts.
}

/** One pixel of the file to one of the screen, whatever the zoom. Says whether all is in view. */
function fit() {
  if (!media?.isConnected) return true;
  media.style.width = `${(media.naturalWidth ?? media.videoWidth) / devicePixelRatio}px`;
  media.style.height = `${(media.naturalHeight ?? media.videoHeight) / devicePixelRatio}px`;
  const view = element("window");
  element("too-small").hidden = true;
  const fits = view.scrollWidth <= view.clientWidth && view.scrollHeight <= view.clientHeight;
  element("too-small").hidden = fits;
  return fits;
}

function allowVoting(allowed) {
  scale.disabled = !allowed;
  element("confirm").disabled = !allowed || chosen() < 0;
}

onSubmit("welcome", async () => {
  rater = element("rater").value;
  await advance(await ask("state", {}));
});
onSubmit("pause", showItem);
onSubmit("ballot", async () => {
  if (scale.disabled || chosen() < 0) return;
  await advance(await ask("vote", {
    item: state.item,
    vote: chosen(),
    seconds: (performance.now() - shownAt) / 1000,
    fits: fit(),
    dropped_frames: media.getVideoPlaybackQuality?.().droppedVideoFrames ?? 0,
    scripted: navigator.webdriver === true,
  }));
});
scale.addEventListener("change", () => allowVoting(true));
element("replay").addEventListener("click", () => media?.isConnected && play());
addEventListener("resize", fit);
addEventListener("keydown", (event) => {
  if (document.body.dataset.screen !== "test" || event.ctrlKey || event.metaKey || event.altKey) return;
  const name = event.key.toLowerCase();
  const step = { arrowleft: -1, arrowright: 1 }[name];
  let grade = step ? (chosen() < 0 ? 5 : chosen() + step) : [..."0123456789"].indexOf(name);
  // People type 10 as 1 and 0, which must not become the worst grade.
  if (name === "0" && chosen() === 1 && lastKey === "1") grade = 10;
  lastKey = name;
  if (name === "r" && state.kind === "video") element("replay").click();
  else if (name === "enter") event.repeat || element("ballot").requestSubmit();
  else if (step || grade >= 0) grades[grade]?.click();
  else return;
  event.preventDefault();
});
