cases:
  - name: the answer stands
    params: &params { question: Is it safe }
    stubs: { investigate: &answer [{ text: It is. }], attack: [{ output: { objections: [] } }] }
    expect: { status: succeeded, visits: { conclude: 0 }, outputs: { report: { contains: [It is., no objection] } } }

  - name: the answer is revised
    params: *params
    stubs:
      investigate: *answer
      attack: [{ output: { objections: [{ claim: It is, evidence: "a.go:1 races" }] } }]
      conclude: [{ text: It is not. }]
    expect: { status: succeeded, prompts: { conclude: "a.go:1 races" }, outputs: { report: It is not. } }

  - name: an unchecked answer says so
    params: *params
    stubs: { investigate: *answer, attack: [{ ok: false }] }
    expect: { status: failed, outputs: { report: { contains: [It is., unchecked] } } }
