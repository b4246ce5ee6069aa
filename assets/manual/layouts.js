// Draws each fragment layout once it is shown, and lights up one thread's elements in all of them.
(() => {
  const figures = [...document.querySelectorAll("figure.layout")];
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  let chosen = "";

  function cellOf(strips, run) {
    const sum = (key) => strips.reduce((total, strip) => total + strip[key], 0);
    const [thread, first] = [sum("thread"), sum("element")];
    const cell = element("td", { textContent: `T${thread}` });
    cell.append(element("small", { textContent: run > 1 ? `${first}–${first + run - 1}` : first }));
    cell.dataset.thread = thread;
    cell.style.setProperty("--thread", thread);
    return cell;
  }

  function gridOf({ rows, columns, copies, run }, copy) {
    const grid = element("table");
    if (copies.length > 1) grid.createCaption().textContent = `Matrix ${copy.label}.`;
    const header = (scope, { label }) => element("th", { scope, textContent: label });
    const head = grid.createTHead().insertRow();
    head.append(element("th"), ...columns.map((column) => header("col", column)));
    const body = grid.createTBody();
    for (const row of rows) {
      body.insertRow().append(header("row", row), ...columns.map((column) => cellOf([copy, row, column], run)));
    }
    return grid;
  }

  function draw(figure) {
    const picture = JSON.parse(figure.dataset.picture);
    const grids = element("div", { className: "grids", tabIndex: 0 });
    grids.append(...picture.copies.map((copy) => gridOf(picture, copy)));
    const point = ({ target }) => choose(target.closest("td")?.dataset.thread ?? chosen);
    grids.addEventListener("pointermove", point);
    grids.addEventListener("click", point);

    const last = (strips) => Math.max(...strips.map(({ thread }) => thread));
    const max = last(picture.copies) + last(picture.rows) + last(picture.columns);
    const input = element("input", { type: "number", min: 0, max });
    input.addEventListener("input", () => choose(input.value && `${Number(input.value)}`));
    const label = element("label", { textContent: "Point at a cell, or choose a thread: " });
    label.append(input);
    const caption = element("figcaption");
    caption.append(label);
    figure.append(grids, caption);
    light(figure);
  }

  function light(figure) {
    for (const cell of figure.querySelectorAll(".lit")) cell.classList.remove("lit");
    for (const cell of figure.querySelectorAll(`[data-thread="${chosen}"]`)) cell.classList.add("lit");
    figure.querySelector("input").value = chosen;
  }

  function choose(thread) {
    if (thread === chosen) return;
    chosen = thread;
    for (const figure of figures) if (figure.hasChildNodes()) light(figure);
  }

  // A page may hold dozens of layouts with thousands of cells each, and shows only those of one variant.
  const watcher = new ResizeObserver((changes) => {
    for (const { target, contentRect } of changes) {
      if (contentRect.width === 0) continue;
      watcher.unobserve(target);
      draw(target);
    }
  });
  for (const figure of figures) watcher.observe(figure);
})();
