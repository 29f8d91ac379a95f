"""The ways in to a running daemon."""
