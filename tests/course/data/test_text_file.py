import unicodedata

import numpy as np
import pytest

from course.data import read_text
from course.errors import InputError

TEXT = "".join(f"Line {i}: café, 月光 🌙\n" for i in range(20))


def read(tmp_path, raw, L=4, encoding=""):
    path = tmp_path / "book.txt"
    path.write_bytes(raw)
    return read_text(path, L, encoding)


@pytest.mark.parametrize("text", [TEXT, "".join(map(chr, range(0x4E00, 0x4E00 + 400)))])
def test_the_splits_are_the_text_in_order(tmp_path, text):
    dataset = read(tmp_path, text.encode(), L=1)
    tokens = np.concatenate([dataset.stream, dataset.validation[:, 0], dataset.held_out[:, 0]])
    assert "".join(dataset.vocabulary.alphabet[token] for token in tokens) == text
    assert len(dataset.validation) == len(dataset.held_out) == len(text) // 20


@pytest.mark.parametrize(
    "raw",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        ("\ufeff" + TEXT).encode("utf-16-be"),
        TEXT.encode("utf-16-le"),
        unicodedata.normalize("NFD", TEXT).encode(),
    ],
    ids=["bom", "crlf", "cr", "utf-16", "utf-16-be", "utf-16-bare", "nfd"],
)
def test_other_ways_of_saving_read_like_the_clean_file(tmp_path, raw):
    assert read(tmp_path, raw).digest() == read(tmp_path, TEXT.encode()).digest()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "big5"])
@pytest.mark.parametrize(
    "text", ["床前明月光，疑是地上霜。" * 20, "一行白鷺" * 60, "GATTACA" * 40, "([{+-*}])±°" * 30]
)
def test_text_of_any_kind_is_read_rightly_or_refused_until_its_encoding_is_given(
    tmp_path, text, encoding
):
    raw, alphabet = text.encode(encoding), "".join(sorted(set(text)))
    assert read(tmp_path, raw, encoding=encoding).vocabulary.alphabet == alphabet
    if encoding in ("utf-8", "utf-16") or text.isascii():
        assert read(tmp_path, raw).vocabulary.alphabet == alphabet
    else:
        with pytest.raises(InputError, match="--encoding"):
            read(tmp_path, raw)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "holds no text"),
        (b"\xef\xbb\xbf \r\n", "holds no text"),
        (b"abc", "3 characters.*at least 160"),
        (("月光" * 200).encode("big5"), "is not text in UTF-8"),
        (TEXT.encode("utf-16")[:-1], "is not text in UTF-8"),
        (b"data\0\1" * 100, "is not text"),
    ],
    ids=["empty", "blank", "short", "big5", "cut", "binary"],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, raw, cause):
    with pytest.raises(InputError, match=rf"book\.txt .*{cause}"):
        read(tmp_path, raw)


@pytest.mark.parametrize(
    ("text", "encoding"), [("привет мир", "utf-16-le"), ("月光", "iso2022_jp")]
)
def test_a_named_encoding_is_used_where_its_bytes_are_all_ascii(tmp_path, text, encoding):
    data = read(tmp_path, (text * 100)[:200].encode(encoding), encoding=encoding)
    assert data.vocabulary.alphabet == "".join(sorted(set(text)))
