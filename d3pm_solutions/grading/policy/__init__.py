"""From the record to totals, by pure functions. Nothing here reads a file or a notebook."""
