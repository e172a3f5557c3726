// Plays back a widget that playback.py recorded. `whenDrawn` gets each new picture's place, and the
// event that asked for it, which the first picture lacks.

async function bringToLife(form, whenDrawn) {
  const bytes = Uint8Array.from(atob(form.dataset.recording), (c) => c.charCodeAt(0));
  const unzipped = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { states, frames } = await new Response(unzipped).json();

  function draw(event) {
    let state = states;
    for (const control of form.querySelectorAll(".d3pm-control")) {
      // An earlier control may have changed which buttons this one offers.
      const buttons = [...control.querySelectorAll("[type=radio]")];
      if (buttons.some((button) => button.disabled === button.value in state.next)) {
        for (const button of buttons) {
          button.disabled = !(button.value in state.next);
          button.checked = button.value === state.start;
        }
      }
      const value = control.querySelector(":checked, [type=range]")?.value ?? "";
      control.querySelector("output")?.replaceChildren(value);
      state = state.next[value];
    }
    const [picture, summary] = frames[state];
    const place = form.querySelector(".d3pm-picture");
    place.innerHTML = picture;
    if (event) form.querySelector("[role=status]").textContent = summary;
    whenDrawn(place, event);
  }

  form.addEventListener("input", draw);
  form.addEventListener("submit", (event) => event.preventDefault());
  draw();
  form.dataset.live = "";
}
