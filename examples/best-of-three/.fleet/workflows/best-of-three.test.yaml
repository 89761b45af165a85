cases:
  - name: the judge picks among those that pass
    params: { task: Fix it, check: make test }
    stubs:
      try:
        - items:
            - { output: { branch: a, diff: +short } }
            - { ok: false }
            - { output: { branch: c, diff: +careful } }
      judge: [{ output: { branch: c, why: It is careful. } }]
      merge: [{}]
    expect: { status: succeeded, prompts: { judge: [+short, +careful] }, outputs: { merged: c } }

  - name: a judge that names no attempt merges nothing
    params: { task: Fix it, check: make test }
    stubs:
      try: [{ output: { branch: a, diff: +x } }]
      judge: [{ output: { branch: main, why: None is good. } }]
    expect: { status: failed, reason: gate, visits: { merge: 0 } }

  - name: one that passes needs no judge
    params: { task: Fix it, check: make test }
    stubs:
      try: [{ items: [{ ok: false }, { output: { branch: b, diff: +x } }, { ok: false }] }]
      merge: [{}]
    expect: { status: succeeded, visits: { judge: 0 }, outputs: { merged: b } }

  - name: none passes
    params: { task: Fix it, check: make test }
    stubs:
      try: [{ stubs: { work: [{ reason: gate }] } }]
    expect: { status: failed, reason: gate, visits: { merge: 0 } }
