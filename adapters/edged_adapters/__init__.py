"""The adapters that ship with edged. They register by entry point, as your own would."""
