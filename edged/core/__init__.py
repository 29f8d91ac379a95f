"""What every layer shares: errors, the clock, tool specs, the journal and the model's protocol."""

__version__ = "0.1.0"
