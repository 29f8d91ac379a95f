"""What boards and desks agree on: topics, messages, signatures and bundles."""
