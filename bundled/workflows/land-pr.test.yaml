cases:
  - name: approved, and with no checks to wait for
    params: &params { head: one, intent: Fix sub., command: make test }
    stubs: { await: [&approved { output: { verdict: approved, head: one } }], checks: [&none { output: { status: none } }], merge: [{}] }
    expect: { status: succeeded, visits: { merge: 1, revise: 0 }, outputs: { problem: null } }

  - name: a person merged it
    params: *params
    stubs: { await: [{ output: { verdict: approved, merged: true } }] }
    expect: { status: succeeded, visits: { merge: 0 }, outputs: { problem: null } }

  - name: a person closed it
    params: *params
    stubs: { await: [{ output: { verdict: closed } }] }
    expect: { status: failed, outputs: { problem: It was closed without merging. } }

  - name: checks that are expected are waited for
    params: { <<: *params, expect-checks: true }
    stubs: { await: [*approved], checks: [*none, &pending { output: { status: pending } }, &passed { output: { status: passed } }], merge: [{}] }
    expect: { status: succeeded, visits: { pause: 2, merge: 1 } }

  - name: the approval is withdrawn meanwhile
    params: *params
    stubs: { await: [*approved, &silence { waiting: true }], checks: [*pending, *passed] }
    expect: { status: waiting, visits: { merge: 0 } }

  - name: the checks never end
    params: *params
    stubs: { await: [*approved], checks: [*pending] }
    expect: { reason: exhausted, visits: { merge: 0, revise: 0 }, outputs: { problem: { contains: within an hour } } }

  - name: someone else's head is not merged untested
    params: { <<: *params, head: ours }
    stubs: { await: [*approved], checks: [*none] }
    expect: { status: failed, visits: { merge: 0 }, outputs: { problem: { contains: Someone else } } }

  - name: feedback is acted on, and the new head is merged
    params: { <<: *params, revisions: 1 }
    stubs:
      <<: &revision
        baseline: [{ output: { command: make test, tree: tree1, inventory: inventory1, files: [tests] } }]
        revise: [{ stubs: { edit: [{ text: Renamed. }], snapshot: [{}], verify: [{}] } }]
        review: [{ output: { open: 0, summary: Clean. } }]
        push: [{ output: { head: two } }]
        reply: [{}]
      await:
        - &changes { output: { verdict: changes, head: one, comments: [{ kind: inline, author: reviewer, path: a.go, line: 3, body: Rename it. }] } }
        - output: { verdict: approved, head: two }
      checks: [*none]
      merge: [{}]
    expect: { status: succeeded, visits: { reply: 1, merge: 1 }, prompts: { revise/edit: [Rename it., line 3, Fix sub.] } }

  - name: a failed check is fixed, and needs a new approval
    params: *params
    stubs:
      <<: *revision
      await: [*approved, *silence]
      checks: [{ output: { status: failed, checks: [{ name: lint, status: failed, summary: unused x }, { name: unit, status: passed }] } }]
    expect: { status: waiting, visits: { merge: 0 }, prompts: { revise/edit: { contains: "lint: unused x", lacks: unit } } }

  - name: a revision with a finding open is said to have one
    params: *params
    stubs: { <<: *revision, await: [*changes], review: [{ output: { open: 1, summary: 1 finding is still open. } }] }
    expect: { status: failed, visits: { reply: 1 }, outputs: { problem: 1 finding is still open. } }

  - name: the rounds of feedback run out
    params: { <<: *params, revisions: 0 }
    stubs: { await: [*changes] }
    expect: { status: failed, visits: { revise: 0 }, outputs: { problem: { contains: rounds of feedback } } }

  - name: feedback keeps changing nothing
    params: *params
    stubs: { <<: *revision, await: [*changes], revise: [{ changed: false }], review: [{ changed: false, output: { open: 0 } }], push: [{ output: { head: one } }] }
    expect: { reason: no-progress, outputs: { problem: { contains: changed nothing } } }
