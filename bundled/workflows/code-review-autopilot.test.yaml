cases:
  - name: an audit is not shipped
    params: { ship: true, scope: full }
    expect: { refused: --scope=full }

  - name: nothing to review
    stubs: { change: &unchanged [{ output: { files: 0 } }] }
    expect: { status: succeeded, visits: { baseline: 0 }, outputs: { report: Nothing to review. } }

  - name: clean, in the checkout
    stubs:
      change: &changed [{ output: { files: 1, since: abc, path: . } }]
      baseline: &baseline [{ output: { command: make test, tree: tree1, inventory: inventory1, files: [tests] } }]
      review: [{ output: { open: 0, summary: Clean. } }]
    expect: { status: succeeded, visits: { base: 0, ship: 0 }, outputs: { report: { contains: Clean. } } }

  - name: a finding is left open
    stubs: { change: *changed, baseline: *baseline, review: [{ output: { open: 1, summary: 1 finding is still open. } }] }
    expect: { reason: gate, outputs: { report: { contains: still open } } }

  - name: nothing to ship
    params: &ship { ship: true }
    stubs: { base: &base [{ output: { branch: main, commit: abc } }], change: *unchanged }
    expect: { status: failed, visits: { ship: 0 }, outputs: { report: { contains: commit it first } } }

  - name: shipped, without touching the checkout
    params: *ship
    stubs: { base: *base, change: *changed, ship: [{ output: { open: 0, url: pull/1, summary: Clean. } }] }
    expect: { status: succeeded, visits: { review: 0 }, outputs: { report: { contains: pull/1 } } }

  - name: shipped with a finding open
    params: *ship
    stubs: { base: *base, change: *changed, ship: [{ output: { open: 1, url: pull/1, summary: 1 finding is still open. } }] }
    expect: { reason: gate, outputs: { report: { contains: [pull/1, still open] } } }
