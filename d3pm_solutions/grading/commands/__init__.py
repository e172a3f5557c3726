"""What each command does to the record."""
