cases:
  - name: it passes
    params: { task: Fix it, check: make test, approach: Be brief. }
    stubs:
      work: [{}]
    expect: { status: succeeded, prompts: { work: [Fix it, make test, Be brief.] } }

  - name: changing nothing is no attempt
    params: { task: Fix it, check: make test, approach: Be brief. }
    stubs:
      work: [{ changed: false }]
    expect: { status: failed, reason: gate }
