"""The website: each notebook as a page, which needs no kernel and no other host.

`building` calls the others in turn: `solved_run` (with `playback` in its kernel), `pages`,
`generating`, `searching` and `folder`.
"""
