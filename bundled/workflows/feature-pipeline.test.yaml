cases:
  - name: planned, confirmed, built and reviewed
    params: { request: add sub, confirm-plan: true }
    stubs:
      baseline: &baseline [{ output: { command: make test, tree: tree1, inventory: inventory1, files: [tests] } }]
      plan: &plan [{ output: { ready: true, plan: Edit calc.sh., criteria: [5 - 3 is 2] } }]
      confirm: [{ comment: Integers only. }]
      build: &built [{ stubs: { edit: [{ text: I added sub. }], snapshot: [{}], verify: [{}] } }]
      review: [{ output: { open: 0, summary: Clean. } }]
    expect:
      status: succeeded
      prompts: { plan: add sub, build/edit: [Edit calc.sh., 5 - 3 is 2, Integers only.] }
      outputs: { report: { contains: [I added sub., Clean.] } }

  - name: a finding is left open
    params: &params { request: add sub }
    stubs: { baseline: *baseline, plan: *plan, build: *built, review: [{ output: { open: 1, summary: 1 finding is still open. } }] }
    expect: { reason: gate, outputs: { report: { contains: still open } } }

  - name: the request is unclear
    params: *params
    stubs: { baseline: *baseline, plan: [{ output: { ready: false, plan: "Of what?", criteria: [] } }] }
    expect: { status: failed, visits: { build: 0 }, outputs: { report: "Nothing was built. Of what?" } }

  - name: the plan is rejected
    params: { <<: *params, confirm-plan: true }
    stubs: { baseline: *baseline, plan: *plan, confirm: [{ ok: false }] }
    expect: { reason: rejected, visits: { build: 0 }, outputs: { report: { contains: rejected } } }
