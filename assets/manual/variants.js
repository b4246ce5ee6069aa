// An operation's page shows one variant at a time: the one in the URL's fragment, or else the first.
(() => {
  const MANY = 12;
  const LONG_NAME = 44;
  const box = document.querySelector(".variants");
  const rows = [...box.querySelectorAll("tbody tr")];
  const cases = [...document.querySelectorAll(".case")];
  const shown = Object.assign(document.createElement("div"), { className: "shown" });
  const textOf = (row, column) => row.querySelector(`td.${column}`)?.textContent ?? "";
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const wanted = () => rows.find((row) => `#${row.id}` === location.hash);

  function choose(chosen) {
    for (const row of rows) row.classList.toggle("chosen", row === chosen);
    for (const block of cases) block.classList.toggle("chosen", block.dataset.for.split(" ").includes(chosen.id));

    const summary = element("p");
    summary.append(...(chosen.querySelector("td.summary")?.cloneNode(true).childNodes ?? []));
    const href = `${document.documentElement.dataset.root}index.html#${chosen.id}`;
    shown.classList.toggle("retired", chosen.classList.contains("retired"));
    shown.replaceChildren(
      ...chosen.querySelector(".name a").cloneNode(true).childNodes,
      element("span", {
        textContent: [textOf(chosen, "abi-id"), textOf(chosen, "targets")].filter(Boolean).join(" · "),
      }),
      element("a", { href, textContent: "Permanent link" }),
      summary,
    );
  }

  function arrive() {
    const row = wanted();
    if (!row && shown.hasChildNodes()) return;
    choose(row ?? rows[0]);
    if (!row) return;
    box.scrollTop = row.offsetTop - box.clientHeight / 3;
    scrollTo(0, 0);
  }

  box.addEventListener("click", (event) => {
    const row = event.target.closest("tbody tr");
    if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.replaceState(null, "", `#${row.id}`);
    choose(row);
  });

  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const visible = rows.filter((row) => !row.hidden);
    const link = step && visible[visible.indexOf(event.target.closest("tr")) + step]?.querySelector("a");
    if (!link) return;
    event.preventDefault();
    link.focus();
    link.click();
  });

  if (rows.length > MANY) {
    const placeholder = `Narrow these ${rows.length} variants`;
    const input = element("input", { type: "search", className: "narrow", placeholder, ariaLabel: placeholder });
    input.addEventListener("input", () => {
      const words = input.value.toLowerCase().split(/\s+/);
      for (const row of rows) {
        const text = row.textContent.toLowerCase();
        row.hidden = !words.every((word) => text.includes(word) || text.includes(word.replaceAll(".", "_")));
      }
    });
    box.before(input);
  }

  box.classList.toggle(
    "long-names",
    rows.some((row) => textOf(row, "name").length > LONG_NAME),
  );
  box.hidden = rows.length === 1;
  box.after(shown);
  arrive();
  // The browser scrolls to the fragment until the page has loaded.
  addEventListener("load", () => requestAnimationFrame(arrive));
  addEventListener("hashchange", arrive);
})();
