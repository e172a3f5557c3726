"""Reads downloads and sheets, and writes marks and feedback. Each LMS is one module."""
