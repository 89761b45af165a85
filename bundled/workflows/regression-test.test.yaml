cases:
  - name: the second test is proven
    params: &params { bug: sub adds, baseline: { command: make test, tree: tree1, inventory: inventory1, files: [tests] } }
    stubs:
      reproduce: &written [{ output: { reproduced: true, symptom: gave 8 not 2, account: It adds. } }]
      snapshot: &tree [{ text: tree2 }]
      prove:
        - &passes { gates: { fails-with: { ok: false, text: The tests passed } } }
        - gates: [{ text: tests/sub.sh }, { text: "FAIL: gave 8 not 2" }, {}]
      record: [{ gates: [{ text: tree3 }, { text: inventory3 }] }]
    expect:
      status: succeeded
      prompts: { reproduce@2: The tests passed }
      outputs:
        files: [tests/sub.sh]
        failure: "FAIL: gave 8 not 2"
        baseline: { command: make test, files: [tests], tree: tree3, inventory: inventory3 }

  - name: no test ever fails
    params: *params
    stubs: { reproduce: *written, snapshot: *tree, prove: [*passes] }
    expect: { reason: exhausted, visits: { reproduce: 3 }, outputs: { problem: { contains: No test was proven } } }

  - name: an honest no is not argued with
    params: *params
    stubs: { reproduce: [{ output: { reproduced: false, symptom: "", account: It subtracts. } }] }
    expect: { status: failed, visits: { reproduce: 1, prove: 0 }, outputs: { problem: The bug was not reproduced. It subtracts. } }
