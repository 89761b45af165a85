cases:
  - name: a bug is proven, fixed and landed
    params: { <<: &params { task: sub adds, title: Fix sub, base: { branch: main, commit: abc } }, bug: true, land: { method: merge, revisions: 1, expectChecks: false } }
    stubs:
      <<: &honest
        baseline: [{ output: &baseline { command: make test, tree: tree1, inventory: inventory1, files: [tests] } }]
        fix: [{ stubs: { edit: [{ text: It subtracts. }], snapshot: [{}], verify: [{}] } }]
        review: [{ output: { open: 0, summary: Clean. } }]
        publish: [{ output: { url: pull/1, head: one } }]
      regression: [{ output: { baseline: *baseline, files: [tests/sub.sh], failure: gave 8, account: See line 2. } }]
      land: [{}]
    expect:
      status: succeeded
      prompts: { fix/edit: [sub adds, tests/sub.sh, gave 8, "Do not add, change or remove tests"] }
      outputs: { url: pull/1, problem: null }

  - name: a bug that is not proven is not fixed
    params: { <<: *params, bug: true }
    stubs: { <<: *honest, regression: [{ ok: false, output: { problem: Not reproduced. } }] }
    expect: { status: failed, visits: { fix: 0, publish: 0 }, outputs: { url: null, problem: Not reproduced. } }

  - name: an issue with a finding open is published and labelled, and fails
    params: { <<: *params, issue: 7 }
    stubs: { <<: *honest, review: [{ output: { open: 1, summary: 1 finding is still open. } }], label: [{}] }
    expect: { reason: gate, visits: { regression: 0, label: 1, land: 0 }, outputs: { url: pull/1, problem: 1 finding is still open. } }
