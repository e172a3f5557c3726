"""Counts the work that block diffusion's cache saves, and says why the cache is exact."""

from typing import Any

import numpy as np

from d3pm_solutions.exams import Open, friendly


def draw(rng: np.random.Generator) -> dict[str, Any]:
    size, calls = friendly.one_of(rng, (5, 6, 8, 10)), rng.integers(2, 5)
    return {"count": rng.integers(5, 13), "size": size, "calls": calls}


def values(count: int, size: int, calls: int) -> dict[str, int]:
    without = calls * size * count * (count + 1) // 2
    return {"without": without, "cached": size * (calls * count + count - 1)}


question = Open(
    minutes=6,
    draw=draw,
    values=values,
    text="A block diffusion model with several layers writes @count blocks of @size tokens, with "
    "no prompt. It denoises each block in @calls calls. Each token that a call runs through the "
    "network costs 1, and reading the cache is free. (a) With no cache, each call runs the current "
    "block and all the finished ones. Derive the total cost. (b) With a cache, each call runs the "
    "current block alone. Every finished block but the last is then run once more, to be cached. "
    "Derive the total cost. (c) Why is that extra run needed? (d) Why do a block's cached keys and "
    "values stay right while later blocks are written?",
    working=r"(a) A call for block $b$ runs $@size \, b$ tokens, counting $b$ from 1. The total is "
    r"$@calls \times @size \times (1 + \dots + @count) = @without$. (b) It is $@size \times "
    r"(@calls \times @count + @count - 1) = @cached$. (c) The last call still had MASKs in its "
    "input, so its keys and values are not those of the clean block, which later blocks were "
    "trained to see. (d) A block attends only to itself and to earlier blocks, and none of those "
    "changes again.",
    rubric=[
        r"(a) The cost is $@calls \times @size \times (1 + \dots + @count) = @without$.",
        r"(b) The cost is $@size \times (@calls \times @count + @count - 1) = @cached$.",
        "(c) The last denoising call saw MASKs, so its keys and values are not those of the "
        "finished block.",
        "(d) A block never attends to later blocks. To say only that its tokens do not change "
        "earns nothing.",
    ],
    pitfalls=[
        "They leave the extra runs out of (b). Ask what the cache would then hold for a token "
        "that the last call revealed.",
        "They say in (d) that a finished block's tokens never change. Ask whether its keys "
        "would, if it could see the next block.",
    ],
)
