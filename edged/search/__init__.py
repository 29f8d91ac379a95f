"""Search by meaning in a site's own notes, and in its earlier incidents."""
