cases:
  - name: it sleeps only between ticks
    params: { goal: Document it., interval: "60" }
    stubs: { pursue: [{ reason: gate }, { output: { account: Done. } }] }
    expect: { status: succeeded, visits: { sleep: 1, pursue: 2 }, outputs: { ticks: 2 } }

  - name: ticks that change nothing end it
    params: { goal: Document it., interval: 5m }
    stubs: { pursue: [{ reason: gate, changed: false }] }
    expect: { reason: no-progress, outputs: { report: { contains: not met } } }

  - name: a fault is not tried again
    params: { goal: Document it., interval: 5m }
    stubs: { pursue: [{ reason: error }] }
    expect: { reason: error, visits: { pursue: 1 } }

  - name: ticks that always change something end too
    params: { goal: Document it., interval: 5m }
    stubs: { pursue: [{ reason: gate }] }
    expect: { reason: exhausted, visits: { pursue: 100 } }
