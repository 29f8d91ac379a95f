"""Proving a workflow before it touches hardware: cases, graders and the passport."""
