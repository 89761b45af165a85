cases:
  - name: the second pass is told why the first failed
    params: &params { task: Add sub., baseline: { command: make test, tree: tree1, inventory: inventory1, files: [tests] } }
    stubs:
      edit: [{ text: I added it. }]
      snapshot: &tree [{ text: tree2 }]
      verify: [{ ok: false, text: FAIL TestSub }, { text: ok }]
    expect:
      status: succeeded
      prompts: { edit@1: { contains: Add sub., lacks: Where it stands }, edit@2: [Add sub., FAIL TestSub, I added it.] }
      outputs: { log: ok, problem: null }

  - name: the coder's word is not enough
    params: { <<: *params, passes: 2, tests: none, failure: FAIL at first }
    stubs: { edit: [{ text: All tests pass. }], snapshot: *tree, verify: [{ ok: false, text: FAIL TestSub }] }
    expect:
      reason: exhausted
      visits: { edit: 2 }
      prompts: { edit@1: [FAIL at first, "Do not add, change or remove tests"] }
      outputs: { problem: { contains: FAIL TestSub } }

  - name: work that was cut short is not judged
    params: *params
    stubs: { edit: [{ reason: timeout }] }
    expect: { reason: timeout, visits: { verify: 0 }, outputs: { problem: { contains: The coder failed (timeout) } } }

  - name: weakened tests are put back when it gives up
    params: { task: Fix it., passes: 1, baseline: { command: make test, tree: abc, inventory: def, files: [tests] } }
    stubs:
      edit: [{}]
      snapshot: [{ output: [{ name: snapshot, ok: true, text: fed }] }]
      verify: [{ ok: false, output: [{ name: tests, ok: true, text: "" }, { name: same-tests, ok: false, text: "now: package.json" }] }]
      restore: [{ text: package.json }]
    expect: { status: failed, outputs: { problem: { contains: ["Put back: package.json"] } } }
