version: 1
name: shut
devices: {door: gpio, latch: gpio}
health: {call: door.read, ok: result.active}
try: {call: latch.pulse, with: {duration: 10ms}, verify: 0s}
