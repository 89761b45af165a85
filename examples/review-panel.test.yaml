cases:
  - name: no change, no review
    stubs:
      diff: [{ output: "" }]
    expect: { status: succeeded, outputs: { report: Nothing was reviewed. } }

  - name: two reviewers are enough
    stubs:
      diff: [{ output: "+x" }]
      review:
        - items:
            - { ok: false }
            - { output: { findings: [{ file: a.go, line: 1, problem: unchecked input }] } }
      merge: [{ text: "a.go:1: unchecked input" }]
    expect: { status: succeeded, prompts: { merge: unchecked input } }
