// Requests to gsiqa rate. Any of them can be sent twice, so one that gets no answer is sent again.

const PROBLEMS = {
  400: "That name cannot be used. Choose another, with a letter or a digit in it.",
  404: "The test has been changed. Go on to see what is next.",
  409: "That vote was not saved: the pair had one already, or the test or its votes were changed. "
    + "Go on to see what is next.",
  423: "That name is in use in another window. Choose another name. "
    + "If that window is yours, close it, and wait here for ten seconds.",
  500: "Something could not be read or saved. The console of gsiqa rate says what.",
};
const SILENCE = "gsiqa rate does not answer. Your earlier votes are safe, and this page keeps trying.";
const problem = document.getElementById("problem");
const keyOf = (page) => page.querySelector("meta[name=page-key]").content;
let key = keyOf(document);

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

export function report(message) {
  Object.assign(problem, { textContent: message ?? "", hidden: !message });
}

/** One attempt. A server that was started anew knows no earlier key, and gives out another. */
export async function send(path, body) {
  const used = key;
  const headers = { "X-Page-Key": used, "Content-Type": "application/json" };
  const options = body && {
    method: "POST", body: JSON.stringify(body), keepalive: true, signal: AbortSignal.timeout(30_000),
  };
  const response = await fetch(path, { headers, ...options });
  if (response.status === 403) {
    const page = new DOMParser().parseFromString(await (await fetch("/")).text(), "text/html");
    if (key === used) key = keyOf(page);
    throw new Error("The key was out of date.");
  }
  if (response.ok) return body ? response.json() : response.blob();
  const message = PROBLEMS[response.status] ?? `The server answered ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

/** The answer, however long it takes. Only a refusal is thrown. */
export async function ask(path, body) {
  for (;;) {
    try {
      const answer = await send(path, body);
      if (problem.textContent === SILENCE) report();
      return answer;
    } catch (error) {
      if (error.status) throw error;
      report(SILENCE);
      await sleep(0.5);
    }
  }
}
