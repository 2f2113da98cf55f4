// The state of the picture. The address holds all of it, so a link, Back and Forward each lead to one.

let state = { steps: [], hidden: [], since: data.about.since, until: data.about.until, selected: null };
let base = { nodes: data.nodes, edges: data.edges, summary: data.about.summary }; // The picture before any step.
let queue = Promise.resolve();

function stateInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return {
    steps: [...fields].filter(([name]) => name === "expand" || name === "reveal"),
    hidden: fields.getAll("hide"),
    since: fields.get("since") ?? data.about.since,
    until: fields.get("until") ?? data.about.until,
    selected: fields.get("select"),
  };
}

function keepInAddress({ asNewEntry }) {
  const fields = new URLSearchParams([
    ...state.steps,
    ...state.hidden.map((key) => ["hide", key]),
    ...["since", "until"].filter((end) => state[end] !== data.about[end]).map((end) => [end, state[end]]),
    ...(state.selected ? [["select", state.selected]] : []),
  ]);
  const hash = fields.size ? `#${fields}` : "";
  if (hash !== location.hash) history[asNewEntry ? "pushState" : "replaceState"](null, "", location.pathname + location.search + hash);
  frameElement?.dispatchEvent(new CustomEvent("state", { detail: String(fields) })); // For the editor's own address.
}

// One change at a time. `changes` gets the state as it is by then. If it fails or is stopped, what was done stays.
function change(changes, { asNewEntry = true } = {}) {
  queue = queue.then(async () => {
    document.body.ariaBusy = "true";
    const wanted = { ...state, ...changes(state) };
    try {
      await reach(wanted);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      byId("notice").textContent = error.message;
    }
    state.selected = graph.nodes.has(wanted.selected) ? wanted.selected : null;
    showState();
    keepInAddress({ asNewEntry });
    document.body.ariaBusy = "false";
  });
  return queue;
}

async function reach({ steps, hidden, since, until }) {
  const isNewPeriod = since !== state.since || until !== state.until;
  if (isNewPeriod && data.about.live) {
    base = await ask("picture", { ...Object.fromEntries(new URLSearchParams(location.search)), since, until });
  }
  const goesOn = state.steps.every((step, at) => String(step) === String(steps[at]));
  Object.assign(state, { hidden, since, until });
  if (isNewPeriod || !goesOn) {
    state.steps = [];
    graph.replace(base);
    byId("notice").textContent = isNewPeriod ? periodNotice() : HINT;
  }
  for (const step of steps.slice(state.steps.length)) {
    if (await take(step)) state.steps = [...state.steps, step];
  }
  if (isNewPeriod) {
    graph.paint();
    fitReadably();
  }
}

// Returns whether it added anything.
async function take([step, id]) {
  const before = graph.nodes.size;
  if (step === "expand" && graph.nodes.has(id)) byId("notice").textContent = await unfold(graph.nodes.get(id));
  if (step === "reveal" && undrawn.nodes.has(id)) undrawn.reveal(id);
  return graph.nodes.size !== before;
}
