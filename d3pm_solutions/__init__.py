"""What students never receive: reference answers, hidden checks, publishing and grading."""
