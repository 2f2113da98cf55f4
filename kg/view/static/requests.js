// Requests to the server, and the "Loading…" line with its Stop button.

// A request that failed, or that the user stopped. The message is meant for the user.
class RequestError extends Error {}

const requests = new Set();

// Fetch from kg serve, and return `read(response)`. A `quiet` request does not show "Loading…".
// If a request is aborted, the server kills its work.
async function fetchFromServer(address, read, { controller = new AbortController(), quiet = false } = {}) {
  if (!quiet) requests.add(controller);
  byId("busy").hidden = !requests.size;
  try {
    const answer = await fetch(address, { signal: controller.signal });
    if (!answer.ok) throw new RequestError(await answer.text());
    return await read(answer);
  } catch (error) {
    if (error instanceof RequestError) throw error;
    throw new RequestError(controller.signal.aborted ? "Stopped." : "The server does not answer. Is kg serve still running?");
  } finally {
    requests.delete(controller);
    byId("busy").hidden = !requests.size;
  }
}

// The JSON of one of the server's internal routes.
function askServer(route, parameters, options) {
  return fetchFromServer(`internal/${route}?${new URLSearchParams(parameters)}`, (answer) => answer.json(), options);
}

// Wait a moment, so that a request which the next keystroke aborts is never sent.
function typingPause() {
  return new Promise((resolve) => { setTimeout(resolve, 150); });
}

// Keeps only the latest of several requests for one purpose: starting one aborts the one before.
class LatestRequest {
  start() {
    this.controller?.abort();
    return (this.controller = new AbortController());
  }

  is(controller) {
    return controller === this.controller;
  }
}

let beforeStop; // Stop is about to be hidden, so the focus goes back to where it came from.
byId("stop").onfocus = ({ relatedTarget }) => { beforeStop = relatedTarget; };
byId("stop").onclick = () => {
  beforeStop?.focus();
  for (const controller of requests) controller.abort();
  stop(); // The loading of another page.
  byId("busy").hidden = true;
};
addEventListener("beforeunload", () => { byId("busy").hidden = false; });
addEventListener("pageshow", () => { byId("busy").hidden = !requests.size; });
