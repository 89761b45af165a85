cases:
  - name: waves follow one another with no sleep
    params: { interval: 5m }
    stubs:
      ready: [{ output: [{ id: a }] }, { output: [{ id: b }] }, { output: [{ id: c }] }, { output: [] }]
      work: [{ changed: false }]
      board: [{ output: [{ state: done }] }]
    expect: { status: succeeded, visits: { sleep: 0, work: 4, pursue: 0 } }

  - name: an unverified task is not green, and the goal waits for it
    params: { interval: 5m, goal: Ship it. }
    stubs: { ready: [{ output: [] }], board: [{ output: [{ id: a, title: Add sub, state: unverified }] }] }
    expect: { reason: gate, visits: { sleep: 0, pursue: 0 }, outputs: { report: { contains: "a Add sub: unverified" } } }

  - name: it waits for a task that another run holds, and then pursues the goal
    params: { interval: 5m, goal: Ship it. }
    stubs:
      ready: [{ output: [] }]
      board: [{ output: [{ state: running }] }, { output: [{ state: done }] }]
      pursue: [{ reason: gate }, { output: { account: Shipped. } }]
    expect: { status: succeeded, visits: { sleep: 2, pursue: 2 } }

  - name: waiting for another run is bounded
    params: { interval: 5m }
    stubs: { ready: [{ output: [] }], board: [{ output: [{ state: running, run: abc }] }] }
    expect: { reason: no-progress, outputs: { report: { contains: in run abc } } }

  - name: so is a goal
    params: { interval: 5m, goal: Ship it., max-ticks: 2 }
    stubs: { ready: [{ output: [] }], board: [{}], pursue: [{ reason: gate }] }
    expect: { reason: exhausted, visits: { pursue: 2 } }

  - name: and so are tasks that keep coming
    params: { interval: 5m, max-waves: 2 }
    stubs: { ready: [{ output: [{ id: a }] }], work: [{}], board: [{ output: [{ state: ready }] }] }
    expect: { reason: exhausted }
