"""The finale of notebook 10, with the real model."""

import sys

import pytest
import torch

from course import pretrained
from course.errors import InputError
from d3pm_solutions.masked import sample_by_confidence, sample_fixed_count

pytestmark = pytest.mark.xdist_group("language model")


@pytest.fixture(scope="module")
def model():
    # PyTorch lists its constructors once. If that happens while transformers has patched
    # `linspace`, later tests' `with device:` passes over it.
    with torch.device("cpu"):
        torch.zeros(1)
    return pretrained.load(device="cpu")


@pytest.mark.download
def test_its_logits_are_those_of_the_model_called_in_its_own_way(model):
    theirs = model.tokenizer("The capital of France is <mask>.", return_tensors="pt")
    x = torch.tensor([model.encode("The capital of France is _.")])
    torch.testing.assert_close(model(x), model.network(**theirs).logits[:, 1:-1, 4:-1])
    assert model.pieces(model(x).argmax(-1)[0].tolist())[5] == " Paris"


@pytest.mark.download
def test_a_sampler_fills_the_blanks_and_keeps_the_prompt_as_text(model):
    prompt = "Café 學 <b> <mask> costs _ _ _ _ today."
    writing = pretrained.write(model, sample_fixed_count, prompt, steps=[1, 2])
    assert [frame.count(None) for frame in writing.paths[2]] == [4, 2, 0]
    assert writing.text(2).startswith("Café 學 <b> <mask> costs")
    assert writing.text(2).endswith(" today.")
    page = pretrained.show(writing).children[-1].value
    assert "&lt;" in page and "Recorded" not in page


@pytest.mark.download
def test_a_prompt_loses_nothing_but_the_space_that_a_blank_stands_for(model):
    pieces = model.pieces(model.encode("  cafe\u0301 my\\_name:\n_ and  _\n"))
    assert (
        "".join(piece or "■" * (piece is None) for piece in pieces) == "  café my_name:\n■ and ■\n"
    )


@pytest.mark.download
def test_the_default_model_is_pinned(monkeypatch):
    import transformers

    def stop(_name, revision):
        raise OSError(f"asked for {revision}")

    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", stop)
    with pytest.raises(InputError, match=r"asked for [0-9a-f]{40}$"):
        pretrained.load()


@pytest.mark.download
@pytest.mark.parametrize(
    ("prompt", "cause"), [("Nothing to do.", "no blank"), ("_" * 300, "limit")]
)
def test_a_bad_prompt(model, prompt, cause):
    with pytest.raises(InputError, match=cause):
        pretrained.write(model, sample_by_confidence, prompt)


@pytest.mark.download
def test_the_size_is_said_before_the_download_starts(monkeypatch, capsys):
    import huggingface_hub
    import transformers

    def stop(*_arguments, **_options):
        raise OSError(f"after this was said: {capsys.readouterr().out}")

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", stop)
    with pytest.raises(InputError, match=r"Downloading FacebookAI/roberta-base: 499 MB"):
        pretrained.load()


def test_without_transformers_it_says_how_to_get_it_and_a_recording_says_what_it_is(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match="%pip install transformers"):
        pretrained.load()
    panel = pretrained.show(pretrained.recorded("story"))
    slider, page = panel.children[1].children[0], panel.children[-1]
    assert "Recorded run" in page.value
    blanks = page.value.count("■")
    slider.value = 0
    assert page.value.count("■") == blanks + 3 * 16
