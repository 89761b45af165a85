cases:
  - name: nothing to review
    stubs: { change: [{ output: { files: 0 } }] }
    expect: { status: succeeded, visits: { review: 0 }, outputs: { report: Nothing to review. } }

  - name: minor findings pass
    stubs:
      change: &changed [{ output: { files: 2, since: abc, path: . } }]
      review: [{ output: { open: 0, list: "- minor: a:1", dismissed: "" } }]
    expect: { status: succeeded, outputs: { report: { contains: "- minor: a:1" } } }

  - name: a major fails
    stubs: { change: *changed, review: [{ output: { open: 1, list: "- major: a:1", dismissed: "- b:2" } }] }
    expect: { reason: gate, outputs: { report: { contains: ["- major: a:1", "- b:2"] } } }
