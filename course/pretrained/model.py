"""Loads a masked language model, and gives it the unit's conventions: K tokens, and MASK is K."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from course.errors import InputError
from course.language import _
from course.prompts import between_blanks
from course.training import fallback
from course.training.hardware import Hardware, choose_hardware

DEFAULT = "FacebookAI/roberta-base"
# The recorded runs were made with these weights. Any other model is taken from its main branch.
_REVISIONS = {DEFAULT: "e2da8e2f811d1448a5b465c236feacd80ffbac7b"}
_WEIGHTS = "model.safetensors"
_MOST_TOKENS = 256


@dataclass(frozen=True, eq=False)
class LanguageModel:
    """`model(x)` maps tokens (B, L) to logits (B, L, K). Special tokens are not among the K."""

    name: str
    hardware: Hardware
    tokenizer: Any = field(repr=False)
    network: Any = field(repr=False)
    ids: Tensor = field(repr=False)  # the tokenizer's number for each of our tokens, and for MASK

    @property
    def K(self) -> int:
        return len(self.ids) - 1

    @torch.no_grad()
    def __call__(self, x: Tensor) -> Tensor:
        # It was trained on texts between a start token and an end token.
        ends = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        start, end = (x.new_full((len(x), 1), each) for each in ends)
        logits = self.network(torch.cat([start, self.ids[x], end], dim=1)).logits
        return logits[:, 1:-1, self.ids[:-1]].float()

    def encode(self, prompt: str) -> list[int]:
        """Each `_` is a MASK. It stands for one token, together with one space before it."""
        ours = {theirs: token for token, theirs in enumerate(self.ids[:-1].tolist())}
        *before_blanks, last = between_blanks(prompt)
        tokens = []
        for piece in [*(text.removesuffix(" ") for text in before_blanks), last]:
            ids = self.tokenizer(piece, add_special_tokens=False, split_special_tokens=True)
            if not set(ids["input_ids"]) <= ours.keys():
                sentence = _("{name} has no tokens for a part of {text}.")
                raise InputError(sentence.format(name=self.name, text=repr(piece)))
            tokens += [*(ours[each] for each in ids["input_ids"]), self.K]
        tokens.pop()  # no blank follows the last piece
        if self.K not in tokens:
            raise InputError(_("The prompt has no blank. Write _ for each token to fill in."))
        if len(tokens) > _MOST_TOKENS:
            sentence = _("The prompt has {count} tokens, and the limit is {most}.")
            raise InputError(sentence.format(count=len(tokens), most=_MOST_TOKENS))
        return tokens

    def pieces(self, tokens: Sequence[int]) -> list[str | None]:
        """What each token adds to the text, with its space. None is a MASK."""
        ids = self.ids[list(tokens)].tolist()
        # A character may span several tokens, and is shown with the last of them.
        texts = [
            self.tokenizer.decode(ids[:n], clean_up_tokenization_spaces=False).rstrip("\ufffd")
            for n in range(len(ids) + 1)
        ]
        added = (after[len(before) :] for before, after in pairwise(texts))
        return [
            None if token == self.K else text for token, text in zip(tokens, added, strict=True)
        ]


def load(name: str = DEFAULT, device: str = "auto") -> LanguageModel:
    """A model on Hugging Face, by name, or one in a folder. It first says what it will download."""
    try:
        import transformers
    except ImportError:
        sentence = _(
            "This needs the `transformers` package. Run `%pip install transformers` in a new cell, "
            "and then this one again."
        )
        raise InputError(sentence) from None
    import huggingface_hub as hub

    wanted, revision = choose_hardware(device), _REVISIONS.get(name)
    transformers.logging.set_verbosity_error()  # it lists the weights that only classifiers use
    try:
        if not Path(name).is_dir() and not isinstance(
            hub.try_to_load_from_cache(name, _WEIGHTS, revision=revision), str
        ):
            url = hub.hf_hub_url(name, _WEIGHTS, revision=revision)
            size = hub.get_hf_file_metadata(url).size or 0
            sentence = _("Downloading {name}: {size:,.0f} MB. It is kept for next time.")
            print(sentence.format(name=name, size=size / 1e6), flush=True)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        network = transformers.AutoModelForMaskedLM.from_pretrained(
            name, revision=revision, use_safetensors=True
        )
    except Exception as error:  # each library on the way to the hub has errors of its own
        sentence = _(
            "{name} could not be loaded as a masked language model. Check its name and your "
            "connection. The cause: {cause}"
        )
        cause = str(error).strip().partition("\n")[0]
        raise InputError(sentence.format(name=name, cause=cause)) from error
    ordinary = sorted(set(range(len(tokenizer))) - set(tokenizer.all_special_ids))

    def placed(hardware: Hardware) -> LanguageModel:
        ids = torch.tensor([*ordinary, tokenizer.mask_token_id], device=hardware.device)
        return LanguageModel(name, hardware, tokenizer, network.to(hardware.device).eval(), ids)

    def trial(hardware: Hardware) -> None:
        placed(hardware)(torch.zeros(1, 2, dtype=torch.long, device=hardware.device)).cpu()

    hardware, why = fallback.usable(wanted, trial, is_learners=False)
    if why:
        print(why)
    return placed(hardware)
