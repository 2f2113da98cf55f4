// The editor's text box, with its line numbers and the marks of mistakes. Both lie behind the text and scroll with it.

class QueryBox {
  constructor(area) {
    this.area = area;
    area.addEventListener("input", () => this.mark());
    area.addEventListener("scroll", () => this.syncScroll());
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    this.area.value = text;
    this.mark();
  }

  // Mark the places, each a start and a stop, and number the lines. `kind` is "wrong" for errors, "doubtful" for hints.
  // The server counts code points, where a string counts UTF-16 units.
  mark(places = [], kind = "") {
    const characters = [...this.text];
    const textOf = (start, stop) => characters.slice(start, stop).join("");
    const parts = [];
    const markedLines = new Set();
    let done = 0;
    for (const [start, stop] of places.toSorted((one, other) => one[0] - other[0])) {
      parts.push(textOf(done, start), element("mark", { className: kind }, textOf(start, stop)));
      markedLines.add(textOf(0, start).split("\n").length);
      done = stop;
    }
    byId("marks").replaceChildren(element("div", {}, ...parts));
    const number = (line) => element("div", { className: markedLines.has(line) ? kind : "" }, String(line));
    byId("lines").replaceChildren(element("div", {}, ...this.text.split("\n").map((_, at) => number(at + 1))));
    const first = byId("marks").querySelector("mark");
    if (first) {
      this.area.scrollTop = first.offsetTop - this.area.clientHeight / 2;
      this.area.scrollLeft = Math.min(first.offsetLeft - 40, first.offsetLeft + first.offsetWidth - this.area.clientWidth + 40);
    }
    this.syncScroll();
  }

  syncScroll() {
    byId("lines").firstChild.style.translate = `0 ${-this.area.scrollTop}px`;
    byId("marks").firstChild.style.translate = `${-this.area.scrollLeft}px ${-this.area.scrollTop}px`;
  }
}
