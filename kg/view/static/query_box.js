// The editor's text box, with its line numbers and the mark of an error. Both lie behind the text and scroll with it.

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

  // Mark the error from `start` to `stop`, or remove the mark if they are not given, and number the lines.
  // The server counts code points, where a string counts UTF-16 units.
  mark(start, stop) {
    const characters = [...this.text];
    const isMarked = start !== undefined;
    const before = characters.slice(0, start).join("");
    const mark = isMarked && element("mark", {}, characters.slice(start, stop).join("").split("\n")[0] || " ");
    byId("marks").replaceChildren(element("div", {}, isMarked && before, mark));
    const wrong = isMarked ? before.split("\n").length : 0;
    const numbers = this.text.split("\n").map((_, at) => element("div", { className: at + 1 === wrong ? "wrong" : "" }, String(at + 1)));
    byId("lines").replaceChildren(element("div", {}, ...numbers));
    if (mark) {
      this.area.scrollTop = mark.offsetTop - this.area.clientHeight / 2;
      this.area.scrollLeft = mark.offsetLeft - this.area.clientWidth + 80;
    }
    this.syncScroll();
  }

  syncScroll() {
    byId("lines").firstChild.style.translate = `0 ${-this.area.scrollTop}px`;
    byId("marks").firstChild.style.translate = `${-this.area.scrollLeft}px ${-this.area.scrollTop}px`;
  }
}
