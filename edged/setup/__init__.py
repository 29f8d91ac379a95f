"""The first ten minutes: writing a site file, checking the board, and schemas for editors."""
