cases:
  - name: minor findings need no second reader
    params: &params { since: abc }
    stubs:
      snapshot: &tree [{ text: tree1 }]
      divide: [{ text: "+one\n=====\n+two" }]
      review: [{ items: [{ output: { findings: [] } }, { output: { findings: [&minor { severity: minor, where: "a:1", problem: Unclear., fix: Rename. }] } }] }]
    expect:
      visits: { challenge: 0 }
      prompts: { "review[1]": { contains: +two, lacks: +one } }
      outputs: { open: 0, list: "- minor: a:1: Unclear. Fix: Rename." }

  - name: the skeptic dismisses one, and a number that is not there
    params: *params
    stubs:
      snapshot: *tree
      divide: &patch [{ text: +one }]
      review: &found
        - output:
            findings:
              - *minor
              - &major { severity: major, where: "a:2", problem: Leaks., fix: Close it. }
              - &blocker { severity: blocker, where: "a:3", problem: Panics., fix: Check nil. }
      challenge: [{ output: { dismissed: [{ number: 2, why: It is closed. }, { number: 9, why: None. }] } }]
    expect:
      prompts: { challenge: "2. a:2: Leaks." }
      outputs: { open: 1, findings: [*blocker, *minor], dismissed: "- a:2: It is closed." }

  - name: if the skeptic fails, all stand
    params: *params
    stubs: { snapshot: *tree, divide: *patch, review: *found, challenge: [{ ok: false }] }
    expect: { status: succeeded, outputs: { open: 2 } }

  - name: with nothing new to read, earlier findings still stand
    params: { since: tree1, earlier: [*major], answer: Fixed. }
    stubs: { snapshot: *tree, divide: [{ text: "" }], challenge: [{ output: { dismissed: [] } }] }
    expect: { prompts: { challenge: [Leaks., Fixed.] }, outputs: { open: 1 } }

  - name: a part that nobody read fails the review
    params: *params
    stubs: { snapshot: *tree, divide: *patch, review: [{ reason: timeout }] }
    expect: { status: failed, outputs: { problem: { contains: incomplete } } }
