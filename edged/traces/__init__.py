"""OpenTelemetry traces, made from the journal and sent over OTLP."""
