version: 1
devices:
  door: {adapter: gpio, chip: test, line: 1, simulated: door.line}
  latch: {adapter: gpio, chip: test, line: 2, direction: output, safe: inactive, simulated: latch.line}
workflows: {count: {}, shut: {}}
policy:
  rules:
    - {tools: latch.pulse, action: ask, limit: 2 until repaired}
