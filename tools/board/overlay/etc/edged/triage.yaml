version: 1
name: triage
budget: {time: 2h}
start: pick
nodes:
  pick:
    decide:
      evidence: "write failed: the volume is full"
      choices:
        hot: {means: the board is too hot, examples: CPU at 95 C, next: known}
        disk: {means: storage is full, examples: no space left, next: known}
      unsure: unknown
  known: {end: done}
  unknown: {end: unknown}
