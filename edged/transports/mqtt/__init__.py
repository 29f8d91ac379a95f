"""Signed commands through an MQTT broker: the board's end. The other end is `edged.desk`."""
