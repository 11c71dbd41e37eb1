// Ties the map to the findings beside it. Without a URL, the page already holds them all.
"use strict";

(() => {
  const bench = document.getElementById("workbench");
  if (!bench) return;
  const words = bench.dataset;
  const [list, showAll] = [bench.querySelector(".notes"), bench.querySelector(".all")];
  let latest = 0;

  async function ask(part, query) {
    const answer = await fetch(`${words.url}/${part}?${new URLSearchParams(query)}`).catch(() => null);
    if (answer?.ok && !answer.redirected) return answer;
    list.replaceChildren(Object.assign(document.createElement("p"), { className: "empty", textContent: words.failed }));
    return null;
  }

  async function show(node, page = 1) {
    showAll.hidden = node.id < 0;
    if (words.url) {
      const turn = ++latest;
      const html = await (await ask("notes", { node: node.id, page }))?.text();
      // The Hub's own template made this, with every value escaped.
      if (html !== undefined && turn === latest) list.innerHTML = html;
    } else {
      const cards = [...list.querySelectorAll(".note")];
      for (const card of cards) card.hidden = +card.dataset.node < node.id || +card.dataset.node > node.last;
      list.querySelector(".empty").hidden = cards.some((card) => !card.hidden);
    }
    list.scrollTop = 0;
  }

  const load = words.url && (async (query) => (await (await ask("nodes", query))?.json()) ?? []);
  const opening = JSON.parse(bench.querySelector("script").textContent);
  const map = new MindMap(bench.querySelector(".board"), opening, words, load, show);

  showAll.addEventListener("click", () => {
    map.selected = null;
    map.draw();
    show(map.nodes.get(-1));
    list.focus({ preventScroll: true });
  });
  list.addEventListener("click", async ({ target }) => {
    const { reveal, page, node } = target.dataset;
    if (page) show({ id: +node }, +page);
    if (!reveal) return;
    await map.reveal(+reveal);
    map.viewport.scrollIntoView({ block: "nearest" });
  });
  bench.classList.add("ready");
})();
