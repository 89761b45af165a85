cases:
  - name: the command is found, and the tests are recorded
    stubs:
      detect: &found [{ text: make test }]
      check: [{}]
      record: &recorded [{ gates: [{ text: tree1 }, { text: inventory1 }] }]
    expect: { status: succeeded, outputs: { command: make test, tree: tree1, inventory: inventory1, failure: null, problem: null } }

  - name: there is no command
    stubs: { detect: [{ ok: false, text: No test command found. }] }
    expect: { status: failed, outputs: { problem: No test command found. } }

  - name: failing tests are no baseline
    stubs: { detect: *found, check: &red [{ ok: false, text: FAIL TestAdd }] }
    expect: { status: failed, outputs: { problem: { contains: [/fixer-loop, FAIL TestAdd] } } }

  - name: unless the caller will fix them
    params: { may-fail: true, command: ./ci.sh }
    stubs: { detect: [{}], check: *red, record: *recorded }
    expect: { status: succeeded, outputs: { command: ./ci.sh, failure: FAIL TestAdd, problem: null } }
