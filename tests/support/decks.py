"""Opens a deck as a lecturer does, from a file, and looks at its slides."""

from contextlib import contextmanager

from tests.support.site import settled

# What sticks out of the screen, or out of the room for a figure; and text that had to shrink.
_MISFITS = """() => Reveal.getSlides().flatMap((slide, at) => {
    Reveal.slide(at, 0, 99);
    const sticksOut = (element, room) => {
        const { left, right, top, bottom, width } = element.getBoundingClientRect();
        const gaps = [left - room.left, room.right - right, top - room.top, room.bottom - bottom];
        return width > 0 && Math.min(...gaps) < -2;
    };
    const sheet = slide.querySelector(".sheet");
    const screen = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    const parts = sheet.querySelectorAll(":scope > *, td, li, mjx-container > svg");
    const isCut = (f) => sticksOut(f.firstElementChild, f.getBoundingClientRect());
    const figures = [...sheet.querySelectorAll(".figure")];
    const prose = sheet.cloneNode(true);
    for (const each of prose.querySelectorAll("[data-tex], .figure")) each.remove();
    return Object.entries({
        "is off the screen": sticksOut(sheet, screen),
        "overflows": [...parts].some((each) => sticksOut(each, sheet.getBoundingClientRect())),
        "has shrunk": sheet.style.fontSize,
        "cuts a figure": figures.some(isCut),
        "has a tiny figure": figures.some((each) => each.dataset.scale < 0.9),
        "has a broken formula": sheet.querySelector("[data-mml-node=merror], [fill=red]"),
        "has raw Markdown": /\\*\\*|\\$|^\\|/m.test(prose.textContent),
    }).filter(([, found]) => found).map(([fault]) => `${slide.id} ${fault}`);
})"""

_SMALLEST_WIDGET = """async () => {
    const scales = [Infinity];
    for (const button of document.querySelectorAll("[type=radio]:enabled")) {
        Reveal.slide(Reveal.getSlides().indexOf(button.closest("section")));
        button.click();
        await new Promise((done) => setTimeout(done, 30));
        scales.push(button.closest(".figure").dataset.scale);
    }
    return Math.min(...scales);
}"""

# A character that no font has is drawn as the same box as one that Unicode has not assigned.
_MISSING_GLYPHS = """() => {
    const pen = new OffscreenCanvas(48, 48).getContext("2d", { willReadFrequently: true });
    pen.font = `32px ${getComputedStyle(document.querySelector(".reveal")).fontFamily}`;
    const drawn = (character) => {
        pen.clearRect(0, 0, 48, 48);
        pen.fillText(character, 4, 36);
        return new Uint32Array(pen.getImageData(0, 0, 48, 48).data.buffer).join();
    };
    const slides = document.querySelector(".slides").cloneNode(true);
    for (const unseen of slides.querySelectorAll("mjx-assistive-mml")) unseen.remove();
    const box = drawn("\\u{50000}");
    const characters = new Set(slides.textContent.replace(/[ -~\\s]/g, ""));
    return [...characters].filter((each) => drawn(each) === box);
}"""


@contextmanager
def offline(browser, width=1280, height=720):
    """Gives a function that opens a deck. Any error, or request to a network, fails the test."""
    faults = []
    with browser.new_context(viewport={"width": width, "height": height}, offline=True) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("requestfailed", lambda request: faults.append(request.url[:200]))
        page = context.new_page()

        def open_deck(path, query=""):
            page.goto(path.as_uri() + query)
            return settled(page)

        yield open_deck
    assert faults == []


def misfits(page):
    return page.evaluate(_MISFITS)


def smallest_widget(page):
    """The least scale that any widget is drawn at, as each of its buttons is pressed."""
    return page.evaluate(_SMALLEST_WIDGET)


def missing_glyphs(page):
    return page.evaluate(_MISSING_GLYPHS)


def go_to(page, slide):
    page.evaluate(
        "(id) => Reveal.slide(Reveal.getSlides().findIndex((s) => s.id === id), 0, -1)",
        f"s-{slide}",
    )
    return page.locator(f"#s-{slide}")
