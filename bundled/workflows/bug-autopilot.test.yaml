cases:
  - name: merged
    params: &params { bug: sub adds }
    stubs:
      base: &base [{ output: { branch: main, commit: abc } }]
      checks: &checks [{ output: { status: none } }]
      work: [{ output: { url: pull/1 } }]
    expect: { status: succeeded, outputs: { report: "Merged: pull/1" } }

  - name: opened and not merged
    params: *params
    stubs: { base: *base, checks: *checks, work: [{ ok: false, output: { url: pull/1, problem: It was closed. } }] }
    expect: { status: failed, outputs: { report: "Not merged: pull/1\nIt was closed." } }

  - name: there is no remote
    params: *params
    stubs: { base: [{ ok: false, output: { problem: No origin. } }] }
    expect: { status: failed, visits: { work: 0 }, outputs: { report: No pull request. No origin. } }

  - name: there is no bug
    params: { bug: " " }
    expect: { refused: Describe the bug }
