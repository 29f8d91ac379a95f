"""The site file: what is wired where, which workflows run, and what is allowed."""
