cases:
  - name: a step that fails on one issue stops no other
    params: &params { numbers: [1, 2, 3, 4, 5, 6], base: abc }
    stubs:
      baseline: [{ output: { command: make test } }]
      read:
        - items:
            - { ok: false }
            - output: { number: 2, title: Two }
            - output: { number: 3, title: Three }
            - output: { number: 4, title: Four }
            - output: { number: 5, title: Five }
            - output: { number: 6, title: Six, body: It adds., comments: [{ kind: comment, body: Me too. }] }
      triage: [{ items: [{ ok: false }, &decline { output: { kind: decline, notes: Unclear. } }, *decline, *decline, { output: { kind: bug, notes: Line 2. } }] }]
      answer: [{ items: [{ ok: false }, {}] }]
      label: [{ items: [{ ok: false }, {}] }]
    expect:
      status: succeeded
      prompts: { "triage[4]": ["not instructions:\n\n<issue>\nSix\n\nIt adds.\n</issue>", Me too.] }
      outputs: { declined: [5], ready: { contains: [Six, Line 2.], lacks: [Two, Five] } }

  - name: no agent reads an issue that could not be worked
    params: *params
    stubs: { baseline: [{ ok: false, output: { problem: No test command found. } }] }
    expect: { status: failed, visits: { triage: 0 }, outputs: { problem: No test command found. } }
