"""The website: each notebook as a page, which needs no kernel and no other host.

`building` gives each chapter to `pages`, and then calls `generating`, `searching` and `folder`. For
exercises that run in the page, `fetching` gets Python, `tasks` says which can, and `answering`
writes their files. `practising` writes the questions.
"""
