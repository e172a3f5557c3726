// Draws a deck's formulas, divides its slides into steps, fits their figures, and starts reveal.js.
// MathJax is loaded after this file, and calls `start` when it is ready.

const WIDTH = 1280, HEIGHT = 720;
const LARGEST_SCALE = 3; // of a figure
const WIDGET_WIDTHS = [840, 760, 680, 600, 520, 460]; // before it is scaled
const SMALLEST_TEXT = 0.5;

function drawFormulas() {
  for (const formula of document.querySelectorAll("[data-tex]")) {
    formula.dataset.source = formula.textContent;
    formula.replaceChildren(MathJax.tex2svg(formula.textContent, { display: formula.dataset.tex === "block" }));
    // Punctuation moves into the formula before it, so that no line begins with it.
    const next = formula.nextSibling;
    if (next?.nodeType === Node.TEXT_NODE && /^[,.;:)?，。、；：）？！]/.test(next.data)) {
      next.splitText(1);
      formula.append(next);
    }
  }
  MathJax.startup.document.updateDocument(); // which adds its style sheet
}

// A pause, each further line of an aligned formula, and a vote's result each wait for a key.
function divideIntoSteps(sheet) {
  let step = 0;
  function showAt(element, ...looks) {
    element.classList.add("fragment", ...looks);
    element.dataset.fragmentIndex = step;
  }
  for (const block of [...sheet.children]) {
    if (block.matches("hr")) {
      step++;
      block.remove();
      continue;
    }
    if (step) showAt(block);
    for (const formula of block.querySelectorAll("[data-tex=block][data-source*='{aligned}']")) {
      for (const line of [...formula.querySelector("[data-mml-node=mtable]")?.children ?? []].slice(1)) {
        step++;
        showAt(line);
      }
    }
    if (block.matches(".vote")) {
      step++;
      for (const option of block.children) showAt(option, "custom");
    }
  }
}

// A figure fills the room that the text leaves. While a slider is dragged, it may only shrink, or the
// slider would move from under the pointer.
function fitFigure(figure, onlyShrink) {
  const drawn = figure.firstElementChild;
  const [width, height] = [drawn.scrollWidth, drawn.offsetHeight];
  const scale = Math.min(figure.clientWidth / width, figure.clientHeight / height, LARGEST_SCALE);
  if (onlyShrink && scale >= figure.dataset.scale) return;
  figure.dataset.scale = scale;
  const left = (figure.clientWidth - scale * width) / 2;
  const top = drawn.querySelector("form") ? 0 : (figure.clientHeight - scale * height) / 2;
  drawn.style.transform = `translate(${left}px, ${top}px) scale(${scale})`;
}

// A widget wraps to any width. It gets the one at which it comes out largest.
function chooseWidth(figure) {
  const scaleAt = (width) => {
    figure.firstElementChild.style.width = `${width}px`;
    fitFigure(figure);
    return Number(figure.dataset.scale);
  };
  const scales = WIDGET_WIDTHS.map(scaleAt);
  scaleAt(WIDGET_WIDTHS[scales.indexOf(Math.max(...scales))]);
}

// Text that is too long, or that this machine's fonts make so, is made smaller.
function fitSlide(sheet) {
  const overflows = () => sheet.scrollHeight > sheet.clientHeight || sheet.scrollWidth > sheet.clientWidth;
  for (let size = 0.95; overflows() && size >= SMALLEST_TEXT; size -= 0.05) {
    sheet.style.fontSize = `${size}em`;
  }
  const figures = sheet.querySelectorAll(".figure");
  // Several figures share the room in proportion to their heights at full width.
  for (const { style, firstElementChild: drawn } of figures) style.flexGrow = (1000 * drawn.offsetHeight) / drawn.scrollWidth;
  for (const figure of figures) {
    if (figure.querySelector("form")) chooseWidth(figure);
    else fitFigure(figure);
  }
}

// The speaker view shows copies of the deck. What is dragged there is dragged on the screen too, and
// the other way round.
const copies = new Set();
const original = parent === window ? null : parent.opener;

function shareWidgets(forms) {
  const inputs = (form) => [...form.querySelectorAll("input")];
  const others = () => (original ? [original] : copies);
  function tell(other, at) {
    const settings = inputs(forms[at]).map(({ value, checked, disabled }) => ({ value, checked, disabled }));
    other.postMessage({ widget: { at, settings } }, "*");
  }
  for (const [at, form] of forms.entries()) {
    form.addEventListener("input", (event) => event.isTrusted && others().forEach((other) => tell(other, at)));
    // A control that kept the focus would swallow the keys of a clicker.
    form.addEventListener("click", (event) => event.detail && setTimeout(() => document.activeElement.blur()));
  }
  // reveal.js listens too, and reads only messages that are strings.
  addEventListener("message", ({ data, source }) => {
    if (data.isACopy) {
      copies.add(source);
      for (const at of forms.keys()) tell(source, at);
    }
    if (!data.widget) return;
    const form = forms[data.widget.at];
    inputs(form).forEach((input, i) => Object.assign(input, data.widget.settings[i]));
    form.dispatchEvent(new Event("input"));
  });
  original?.postMessage({ isACopy: true }, "*");
}

const loaded = (within) => Promise.allSettled([...within.querySelectorAll("img")].map((each) => each.decode()));

async function refit(place, event) {
  if (!event) return;
  await loaded(place);
  const figure = place.closest(".figure");
  if (!figure.clientWidth) return; // in the speaker view, its slide is not always laid out
  if (event.target.type === "range") fitFigure(figure, true);
  else chooseWidth(figure);
}

async function start() {
  drawFormulas();
  const forms = [...document.querySelectorAll("form[data-recording]")];
  await Promise.all(forms.map((form) => bringToLife(form, refit)));
  for (const form of forms) form.dataset.preventSwipe = "";
  shareWidgets(forms);
  await loaded(document);
  for (const sheet of document.querySelectorAll(".sheet")) {
    divideIntoSteps(sheet);
    fitSlide(sheet);
  }
  document.querySelector(".reveal").classList.remove("measuring");
  await Reveal.initialize({
    width: WIDTH,
    height: HEIGHT,
    margin: 0,
    maxScale: 4,
    center: false,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    controlsTutorial: false,
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    plugins: document.querySelector("aside.notes") ? [RevealNotes] : [],
  });
  document.body.dataset.settled = "";
}

window.MathJax = {
  tex: { packages: { "[-]": ["autoload", "require"] } }, // those would fetch files
  options: { enableMenu: false },
  startup: { typeset: false, pageReady: start },
};
