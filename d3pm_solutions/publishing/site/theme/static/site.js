// Starts the widgets, enlarges pictures, fits what is wide to the page, and keeps the reader's place
// across languages.

function makeEnlargeable(within) {
  const dialog = document.getElementById("d3pm-enlarged");
  for (const picture of within.querySelectorAll("img:not(a img, .d3pm-figure img)")) {
    const button = document.getElementById("d3pm-enlarge").content.firstChild.cloneNode(true);
    const figure = Object.assign(document.createElement("span"), { className: "d3pm-figure" });
    picture.replaceWith(figure);
    figure.append(picture, button);
    figure.addEventListener("click", () => {
      const large = Object.assign(new Image(), { src: picture.src, alt: picture.alt });
      large.style.setProperty("--drawn", `${picture.naturalWidth || 1000}px`);
      dialog.querySelector("div").replaceChildren(large);
      dialog.querySelector("p").textContent = picture.alt;
      dialog.showModal();
    });
  }
}

// Punctuation moves into the formula before it, so that no line begins with it.
function attachPunctuation() {
  for (const formula of document.querySelectorAll("span.math")) {
    const next = formula.nextSibling;
    if (next?.nodeType === Node.TEXT_NODE && /^[,.;:)，。、；：）？！]/.test(next.data)) {
      next.splitText(1);
      formula.append(next);
    }
  }
}

// MathJax breaks no lines. So a formula's symbols are put into nested runs, between which the browser
// may break one: at a wide space if it can, or else before a relation, or else before a + or a −.
const glyphs = (text) => [...text].map((c) => `.mjx-c${c.codePointAt(0).toString(16).toUpperCase()}`).join();
const isOneOf = (signs) => (symbol) => symbol.matches("mjx-mo[space]") && symbol.querySelector(glyphs(signs));
const BREAKS = [
  (symbol) => symbol.previousSibling?.querySelector(":scope > mjx-mspace[style*='width: 2em']"),
  isOneOf("=≤≥≈∝"),
  isOneOf("+−⋅"),
];
// A box, or the table of one cell that Sphinx puts around a formula with a matrix in it.
const WRAPPERS = "mjx-menclose, mjx-box, mjx-mstyle, mjx-texatom, mjx-mtable, mjx-table, mjx-itable, mjx-mtr, mjx-mtd";

function inRuns(symbols, [breaksBefore, ...finer]) {
  if (!breaksBefore) return symbols;
  const runs = [];
  let brackets = 0;
  for (const symbol of symbols) {
    if (!runs.length || (!brackets && breaksBefore(symbol))) runs.push([]);
    runs.at(-1).push(symbol);
    brackets += symbol.querySelectorAll(glyphs("([")).length - symbol.querySelectorAll(glyphs(")]")).length;
  }
  return runs.map((run) => {
    const element = Object.assign(document.createElement("span"), { className: finer.length ? "d3pm-runs" : "d3pm-run" });
    element.append(...inRuns(run, finer));
    return element;
  });
}

function allowBreaks(formula) {
  let row = formula.querySelector("mjx-math");
  if (!row || formula.querySelector(".d3pm-run")) return;
  while (row.children.length === 1 && row.firstChild.matches(WRAPPERS)) row = row.firstChild;
  row.append(...inRuns([...row.children], BREAKS));
}

// A formula that is too wide shrinks a little, then breaks into lines, and only then shrinks more.
// Whatever must still be scrolled, the keyboard can reach.
function fit(within) {
  let wide = [...within.querySelectorAll("div.math")];
  for (const formula of wide) {
    formula.style.fontSize = "";
    formula.classList.remove("d3pm-broken");
  }
  for (const [size, smallest] of [[1, 0.85], [0.85, 0.62]]) {
    // All are measured before any is changed, since each change makes the browser lay the page out.
    const sizes = wide.map(({ clientWidth, scrollWidth }) => scrollWidth > clientWidth && (0.97 * size * clientWidth) / scrollWidth);
    wide.forEach((formula, i) => sizes[i] && (formula.style.fontSize = `${Math.max(smallest, sizes[i])}em`));
    wide = wide.filter((_, i) => sizes[i] && sizes[i] < smallest);
    for (const formula of wide) {
      allowBreaks(formula);
      formula.classList.add("d3pm-broken");
    }
  }
  const scrolls = (box) => box.scrollWidth > box.clientWidth && /auto|scroll/.test(getComputedStyle(box).overflowX);
  for (const box of [...within.querySelectorAll("div, pre")].filter(scrolls)) box.tabIndex = 0;
}

// Paper cannot be clicked, so the derivations are unfolded. Hints and answers stay as they are.
function unfoldForPrint() {
  const folded = article.querySelectorAll("details:not([open], .d3pm-hints *, .d3pm-panel *, [data-exercise] *)");
  for (const each of folded) each.open = true;
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
}

// The mark before each cell, and how far each is below the top of the window. The footer is last.
function places() {
  const marks = [...document.querySelectorAll(".d3pm-place")];
  const tops = [...marks, document.querySelector("footer")].map((e) => e.getBoundingClientRect().top);
  return { marks, tops };
}

function keepPlace(link) {
  const { marks, tops } = places();
  const at = marks.findLastIndex((_, i) => tops[i] <= 1);
  link.search = location.search;
  link.hash = at < 0 ? "" : marks[at].id;
  if (at >= 0) sessionStorage.setItem("d3pm-through", -tops[at] / (tops[at + 1] - tops[at] || 1));
}

function returnToPlace() {
  const through = sessionStorage.getItem("d3pm-through");
  sessionStorage.removeItem("d3pm-through");
  const { marks, tops } = places();
  const at = marks.findIndex((mark) => `#${mark.id}` === decodeURIComponent(location.hash));
  if (at < 0 || through === null) return;
  scrollBy(0, tops[at] + through * (tops[at + 1] - tops[at]));
}

const article = document.querySelector("article");
makeEnlargeable(article);
const widgets = [...document.querySelectorAll("form[data-recording]")].map((form) =>
  bringToLife(form, (place, event) => {
    makeEnlargeable(place);
    if (event) fit(place);
  }),
);
for (const link of document.querySelectorAll(".d3pm-languages a")) {
  link.addEventListener("click", () => keepPlace(link));
}
document.getElementById("d3pm-enlarged").addEventListener("click", (event) => event.currentTarget.close());
addEventListener("beforeprint", unfoldForPrint);
addEventListener("pageshow", () => (document.getElementById("__navigation").checked = false));
addEventListener("load", async () => {
  await Promise.allSettled([window.d3pmAnswering]); // the editors and the practice questions
  await Promise.allSettled([window.MathJax?.startup?.promise, ...widgets]); // these change heights
  attachPunctuation();
  await document.fonts.ready;
  fit(article);
  let width = article.clientWidth; // a phone's window changes its height whenever it is scrolled
  addEventListener("resize", () => width !== (width = article.clientWidth) && fit(article));
  article.addEventListener("toggle", (event) => fit(event.target), true);
  returnToPlace();
  document.body.dataset.settled = "";
});
