cases:
  - name: what is open is published too
    params: &params { since: abc, into: main }
    stubs:
      commits: &commits [{ text: Add mul }]
      baseline: &baseline [{ output: { command: make test, tree: tree1, inventory: inventory1, files: [tests] } }]
      review: [{ output: { open: 1, summary: 1 finding is still open. } }]
      publish: [{ output: { url: pull/1 } }]
    expect: { outputs: { open: 1, url: pull/1, problem: null } }

  - name: failing tests are not published
    params: *params
    stubs: { commits: *commits, baseline: *baseline, review: [{ ok: false, output: { problem: Still not green } }] }
    expect: { status: failed, visits: { publish: 0 }, outputs: { problem: Still not green } }
