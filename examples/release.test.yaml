cases:
  - name: approved notes are tagged
    params: { version: v1.2.3 }
    stubs: &ready
      tests: [{}]
      log: [{ output: "- Add export" }]
      notes: [{ text: "- You can export." }]
      confirm: [{}]
      tag: [{}]
    expect: { status: succeeded, prompts: { confirm: You can export. } }

  - name: a no tags nothing
    params: { version: v1.2.3 }
    stubs: { <<: *ready, confirm: [{ ok: false }] }
    expect: { status: failed, reason: rejected, visits: { tag: 0 } }

  - name: the version is checked first
    params: { version: next }
    expect: { refused: is not a version }
