"""Makes the figures within a page's HTML light enough for a phone."""

import base64
import io
import re
from functools import lru_cache

from PIL import Image

_INLINE = re.compile(r"data:image/png;base64,([\w+/=]+)")
_COLOURS = 64  # plenty for a plot, or for grey digits
_COLOURS_OF_A_PHOTOGRAPH = 20_000


def lightened(html: str) -> str:
    """With each inline PNG as a WebP."""
    return _INLINE.sub(lambda found: _as_webp(found[1]), html)


@lru_cache(maxsize=512)  # every language has the same figures
def _as_webp(png: str) -> str:
    image = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGBA")
    is_drawing = image.getcolors(_COLOURS_OF_A_PHOTOGRAPH) is not None
    if is_drawing and image.getchannel("A").getextrema() == (255, 255):
        method = Image.Quantize.MAXCOVERAGE
        image = image.convert("RGB").quantize(_COLOURS, method, dither=Image.Dither.NONE)
    webp = io.BytesIO()
    image.save(webp, "webp", lossless=is_drawing, method=2)
    return f"data:image/webp;base64,{base64.b64encode(webp.getvalue()).decode()}"
