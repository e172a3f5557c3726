"""Slides for reveal.js.

`lecturing` makes them from a lecture's Markdown and its notebook's figures, and `mistakes` from a
class's marks. `decks` puts either into a page.
"""
