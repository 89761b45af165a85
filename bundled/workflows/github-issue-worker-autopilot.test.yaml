cases:
  - name: no issue is waiting
    stubs: { issues: [{ output: [] }] }
    expect: { status: succeeded, visits: { base: 0, triage: 0 }, outputs: { report: No issue is waiting. } }

  - name: one fails, and the next is worked
    stubs:
      issues: &issues [{ output: [{ number: 1, title: One }, { number: 2, title: Two }] }]
      base: &base [{ output: { branch: main, commit: abc } }]
      triage: [{ output: { declined: [], ready: [&first { number: 1, bug: true, task: One }, { number: 2, bug: false, task: Two }] } }]
      work: [{ items: [{ ok: false, output: { problem: Not reproduced. } }, &opened { output: { url: pull/3 } }] }]
    expect: { status: failed, outputs: { report: "#1 failed: Not reproduced.\n#2 draft pull/3" } }

  - name: to decline is not to fail
    stubs: { issues: *issues, base: *base, triage: [{ output: { declined: [2], ready: [*first], dir: triage, branch: fleet/triage } }], tidy: [{}], work: [*opened] }
    expect: { status: succeeded, visits: { tidy: 1 }, outputs: { report: "#1 draft pull/3\n#2 declined, with a comment" } }

  - name: a worktree that cannot be removed stops nothing
    stubs: { issues: *issues, base: *base, triage: [{ output: { declined: [2], ready: [*first], dir: triage, branch: fleet/triage } }], tidy: [{ ok: false }], work: [*opened] }
    expect: { status: succeeded }

  - name: a failed triage is a failure
    stubs: { issues: *issues, base: *base, triage: [{ output: { declined: [], ready: [*first] } }], work: [*opened] }
    expect: { reason: gate, outputs: { report: { contains: "#2 failed in triage" } } }
