cases:
  - name: with no gate the judge decides
    params: { goal: Document it., verdict: Sub has no comment. }
    stubs: { step: [{ text: All done. }], judge: [{ ok: false }] }
    expect: { reason: gate, prompts: { step: [Document it., Sub has no comment.] } }

  - name: with a gate there is no judge
    params: { goal: Document it., until: [tests] }
    stubs: { step: [{}] }
    expect: { status: succeeded, visits: { judge: 0 } }
