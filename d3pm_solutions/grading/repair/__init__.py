"""From a notebook, however damaged, to the code that each test needs. Nothing here runs it."""
