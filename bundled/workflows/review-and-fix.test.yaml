cases:
  - name: a clean review calls no coder
    params: &params { since: abc, baseline: { command: make test, tree: tree1, inventory: inventory1, files: [tests] } }
    stubs: { review: [&clean { output: { open: 0, findings: [], list: "", tree: tree1 } }] }
    expect: { visits: { fix: 0 }, outputs: { open: 0, summary: No blocker or major is open. } }

  - name: every fix is reviewed
    params: *params
    stubs:
      review: [&open { output: { open: 1, findings: [{ where: "a:1" }], list: "- major: a:1: Leaks.", tree: tree1 } }, *clean]
      fix: [{ stubs: { edit: [{}], snapshot: [{}], verify: [{}] } }]
    expect: { visits: { review: 2, fix: 1 }, prompts: { fix/edit: "a:1: Leaks." }, outputs: { open: 0 } }

  - name: the rounds run out
    params: *params
    stubs: { review: [*open], fix: [{}] }
    expect: { status: succeeded, visits: { review: 3, fix: 2 }, outputs: { open: 1, summary: { contains: [still open, Leaks.] } } }

  - name: a coder who changes nothing is not asked for ever
    params: { <<: *params, rounds: 9 }
    stubs: { review: [*open], fix: [{ changed: false }] }
    expect: { status: succeeded, visits: { fix: 2 }, outputs: { open: 1 } }

  - name: failing tests are fixed though the review is clean
    params: { <<: *params, failure: FAIL TestAdd }
    stubs: { review: [*clean], fix: [{ ok: false, output: { problem: Still not green } }] }
    expect: { status: failed, outputs: { problem: Still not green } }
