"""The kit: everything that a notebook of the unit imports. It holds no answer."""
