"""The facts that totals follow from, and the database that keeps them."""
