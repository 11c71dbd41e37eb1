// A mind map that folds and zooms. It holds only the nodes that have been asked for.
"use strict";

class MindMap {
  static GAP = { across: 44, down: 8, edge: 20 };

  /** `load(query)` gives more nodes, and is absent where `opening` has them all. */
  constructor(board, opening, words, load, onSelect) {
    Object.assign(this, { words, load, onSelect, page: opening.page, scale: 1 });
    for (const part of ["viewport", "extent", "canvas"]) this[part] = board.querySelector(`.${part}`);
    this.tree = board.querySelector("[role=tree]");
    this.links = board.querySelector("svg");
    const top = { id: -1, last: Infinity, text: opening.name, children: opening.roots, known: [] };
    this.nodes = new Map([[-1, top]]);
    this.learn(opening.nodes);
    opening.shown.forEach((id) => this.expose(this.nodes.get(id)));
    this.root = this.current = opening.roots === 1 ? top.known[0] : top;
    this.draw();
    this.zoom(Math.max(this.fitting(), 0.8));
    this.centre(this.root);
    this.listen(board);
  }

  learn(nodes) {
    for (const sent of nodes.filter((each) => !this.nodes.has(each.id))) {
      const node = { children: 0, ...sent, known: [] };
      this.nodes.set(node.id, node);
      this.nodes.get(node.parent).known.push(node);
    }
  }

  expose(node) {
    for (; node.id >= 0; node = this.nodes.get(node.parent)) {
      node.shown = this.nodes.get(node.parent).open = true;
    }
  }

  /** A node's shown children, and a stand-in for the rest. */
  below(node) {
    if (!node.open) return [];
    const shown = node.known.filter((child) => child.shown).sort((a, b) => a.id - b.id);
    if (shown.length === node.children) return shown;
    const text = this.words.more.replace("#", node.children - shown.length);
    const under = shown.reduce((left, child) => left - (child.under ?? 0), (node.under ?? 0) - (node.notes ?? 0));
    if (node.rest?.text !== text) node.rest = { parent: node.id, isRest: true, text, under, worst: "" };
    return [...shown, node.rest];
  }

  async showMore(node) {
    // Ids are in document order, so the first gap is where a child does not follow the last.
    let next = node.id + 1;
    while (this.nodes.get(next)?.shown && next <= node.last) next = this.nodes.get(next).last + 1;
    if (this.load) this.learn(await this.load({ below: node.id, after: next - 1 }));
    const hidden = node.known.filter((child) => !child.shown).sort((a, b) => a.id - b.id);
    hidden.slice(0, 2 * this.page).forEach((child) => this.expose(child));
    return hidden[0];
  }

  async fold(node, open = !node.open) {
    if (!node.children) return;
    if (open && !node.known.some((child) => child.shown)) await this.showMore(node);
    node.open = open;
    this.focus(node, node);
  }

  async choose(node) {
    if (node.isRest) {
      const parent = this.nodes.get(node.parent);
      return this.focus((await this.showMore(parent)) ?? parent, parent);
    }
    this.selected = node;
    this.onSelect(node);
    return node.children && !node.open ? this.fold(node, true) : this.focus(node, node);
  }

  async reveal(id) {
    if (!this.nodes.has(id)) this.learn(await this.load({ to: id }));
    this.selected = this.current = this.nodes.get(id);
    this.expose(this.selected);
    this.draw();
    this.centre(this.selected);
  }

  /** Draw again, with `anchor` staying where it is on the screen. */
  focus(node, anchor) {
    const before = anchor?.y;
    this.current = node;
    this.draw();
    if (anchor) this.viewport.scrollTop += (anchor.y - before) * this.scale;
    node.element.focus();
  }

  element(node) {
    const part = (name, text) =>
      Object.assign(document.createElement("span"), { className: name, textContent: text });
    const element = document.createElement("div");
    element.className = `node ${node.severity ?? ""} ${node.isRest ? "rest" : ""}`;
    element.setAttribute("role", "treeitem");
    element.node = node;
    if (node.priority) element.append(part("priority", node.priority));
    element.append(part("label", node.text || this.words.blank));
    for (const tag of node.tags ?? []) element.append(part("tag", tag));
    if (node.notes) element.append(part(`count own ${node.severity}`, node.notes));
    if (node.under > (node.notes ?? 0)) {
      element.append(part(`count under ${node.worst}`, node.under - (node.notes ?? 0)));
    }
    for (const count of element.querySelectorAll(".count")) count.title = this.words.noted;
    if (node.children) element.appendChild(part("fold", "")).setAttribute("aria-hidden", "true");
    return element;
  }

  draw() {
    const { across, down, edge } = MindMap.GAP;
    const layout = d3.hierarchy(this.root, (node) => this.below(node));
    const placed = [];
    layout.eachBefore((each) => placed.push(each));
    this.visible = placed.map((each) => each.data);
    if (!this.visible.includes(this.current)) this.current = this.root;
    for (const { data: node, depth } of placed) {
      node.element ??= this.element(node);
      node.element.tabIndex = node === this.current ? 0 : -1;
      node.element.setAttribute("aria-level", depth + 1);
      node.element.setAttribute("aria-selected", node === this.selected);
      if (node.children) node.element.setAttribute("aria-expanded", Boolean(node.open));
    }
    this.tree.replaceChildren(...this.visible.map((node) => node.element));
    const widths = [];
    for (const { data: node, depth } of placed) {
      [node.width, node.height] = [node.element.offsetWidth, node.element.offsetHeight];
      widths[depth] = Math.max(widths[depth] ?? 0, node.width);
    }
    const apart = (a, b) => (a.data.height + b.data.height) / 2 + (a.parent === b.parent ? down : 2 * down);
    d3.tree().nodeSize([1, 1]).separation(apart)(layout);
    const lefts = widths.reduce((all, width) => [...all, all.at(-1) + width + across], [edge]);
    const top = Math.min(...placed.map((each) => each.x - each.data.height / 2)) - edge;
    for (const { data: node, depth, x } of placed) {
      [node.x, node.y] = [lefts[depth], x - top];
      node.element.style.left = `${node.x}px`;
      node.element.style.top = `${node.y - node.height / 2}px`;
    }
    this.width = lefts.at(-1) - across + edge;
    this.height = Math.max(...this.visible.map((node) => node.y + node.height / 2)) + edge;
    this.links.replaceChildren(...layout.links().map((link) => this.link(link.source.data, link.target.data)));
    this.zoom(this.scale);
  }

  link(from, to) {
    const path = document.createElementNS(this.links.namespaceURI, "path");
    const [start, bend] = [to.x - MindMap.GAP.across, to.x - MindMap.GAP.across / 2];
    path.setAttribute("d", `M${from.x + from.width},${from.y}H${start}C${bend},${from.y} ${bend},${to.y} ${to.x},${to.y}`);
    path.setAttribute("class", to.worst ?? "");
    return path;
  }

  fitting() {
    return Math.min(this.viewport.clientWidth / this.width, this.viewport.clientHeight / this.height, 1);
  }

  zoom(scale) {
    const view = this.viewport;
    const ratio = Math.min(Math.max(scale, 0.15), 2.5) / this.scale;
    const [x, y] = [view.scrollLeft + view.clientWidth / 2, view.scrollTop + view.clientHeight / 2];
    this.scale *= ratio;
    this.canvas.style.transform = `scale(${this.scale})`;
    this.extent.style.width = `${Math.floor(this.width * this.scale)}px`;
    this.extent.style.height = `${Math.floor(this.height * this.scale)}px`;
    view.scrollTo(x * ratio - view.clientWidth / 2, y * ratio - view.clientHeight / 2);
  }

  centre(node) {
    const view = this.viewport;
    const [x, y] = [(node.x + node.width / 2) * this.scale, node.y * this.scale];
    view.scrollTo(x - view.clientWidth / 2, y - view.clientHeight / 2);
  }

  key(key, node) {
    const at = this.visible.indexOf(node);
    const go = (other) => other && this.visible.includes(other) && this.focus(other);
    return {
      ArrowDown: () => go(this.visible[at + 1]),
      ArrowUp: () => go(this.visible[at - 1]),
      Home: () => go(this.root),
      End: () => go(this.visible.at(-1)),
      ArrowRight: () => (node.open ? go(this.visible[at + 1]) : this.fold(node, true)),
      ArrowLeft: () => (node.open ? this.fold(node, false) : go(this.nodes.get(node.parent))),
      Enter: () => this.choose(node),
      " ": () => this.choose(node),
      "+": () => this.zoom(this.scale * 1.2),
      "-": () => this.zoom(this.scale / 1.2),
    }[key];
  }

  listen(board) {
    const view = this.viewport;
    board.addEventListener("click", ({ target }) => {
      const [node, zoom] = [target.closest(".node")?.node, target.dataset.zoom];
      if (zoom) this.zoom({ in: this.scale * 1.2, out: this.scale / 1.2, fit: this.fitting() }[zoom]);
      else if (node) target.matches(".fold") ? this.fold(node) : this.choose(node);
    });
    this.tree.addEventListener("keydown", (event) => {
      const act = !(event.ctrlKey || event.metaKey || event.altKey) && this.key(event.key, event.target.node);
      if (!act) return;
      event.preventDefault();
      act();
    });
    view.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(this.scale * (event.deltaY < 0 ? 1.1 : 1 / 1.1));
    }, { passive: false });
    view.addEventListener("pointermove", (event) => {
      if (event.buttons === 1 && event.pointerType === "mouse") view.scrollBy(-event.movementX, -event.movementY);
    });
  }
}
