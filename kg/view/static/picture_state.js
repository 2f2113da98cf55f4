// The state of the picture: what is expanded and hidden, the selected node or edge, and the period.
// The address holds all of it, so a link, Back and Forward each restore a picture.

let state = { steps: [], hidden: [], since: data.about.since, until: data.about.until, selected: null };
let basePicture = { nodes: data.nodes, edges: data.edges, summary: data.about.summary }; // The picture before any step.
let pendingChanges = Promise.resolve();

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

// Change the state, after any earlier change has finished. `changes` gets the state as it is by then, and returns
// the fields to set. If the change fails or is stopped, what was done so far stays.
function changeState(changes, { asNewEntry = true } = {}) {
  pendingChanges = pendingChanges.then(async () => {
    document.body.ariaBusy = "true";
    const wanted = { ...state, ...changes(state) };
    try {
      await applyState(wanted);
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (error instanceof PeriodError) showRefusedPeriod(error);
      else byId("notice").textContent = error.message;
    }
    state.selected = graph.nodes.has(wanted.selected) || graph.edges.has(wanted.selected) ? wanted.selected : null;
    showState();
    keepInAddress({ asNewEntry });
    document.body.ariaBusy = "false";
  });
  return pendingChanges;
}

// Bring the picture to a state. Unless that only adds steps, it starts again from the base picture.
async function applyState({ steps, hidden, since, until }) {
  const isNewPeriod = since !== state.since || until !== state.until;
  if (isNewPeriod && data.about.live) {
    const subject = [...new URLSearchParams(location.search)].filter(([name]) => name !== "since" && name !== "until");
    const picture = await askServer("picture", [...subject, ["since", since], ["until", until]]);
    if (picture.periodError) throw new PeriodError(picture.periodError, { since, until });
    basePicture = picture;
  }
  const startsAgain = isNewPeriod || !state.steps.every((step, at) => String(step) === String(steps[at]));
  Object.assign(state, { hidden, since, until });
  if (startsAgain) {
    state.steps = [];
    graph.replace(basePicture);
    byId("notice").textContent = DEFAULT_NOTICE;
  }
  for (const step of steps.slice(state.steps.length)) {
    // A step that adds nothing for these dates is kept, since it may for the next ones.
    if (await applyStep(step) || startsAgain) state.steps = [...state.steps, step];
  }
  if (isNewPeriod) {
    clearPeriodFaults();
    graph.paint();
    fitReadably();
  }
}

// Expand or reveal one node. Returns whether the number of nodes changed.
async function applyStep([step, id]) {
  const before = graph.nodes.size;
  if (step === "expand" && graph.nodes.has(id)) byId("notice").textContent = await unfold(graph.nodes.get(id));
  else if (step === "expand" && data.about.live) await undrawn.bringBack(id);
  if (step === "reveal" && undrawn.nodes.has(id)) undrawn.reveal(id);
  return graph.nodes.size !== before;
}

// The fields of a request about one node. The picture's own thing says whose release a version is.
function fieldsAbout(node) {
  const { since, until } = state;
  return { node, since, until, ...(data.about.focus && { thing: data.about.focus }) };
}
