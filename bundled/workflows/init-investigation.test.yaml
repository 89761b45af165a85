cases:
  - name: it is written though there are no tests
    stubs: { look: [{ text: absent }], detect: [{ ok: false }], survey: [{ text: A calculator. }], write: [{ text: "# calc" }], save: [{}] }
    expect: { status: succeeded, prompts: { write: { contains: A calculator., lacks: test command } }, outputs: { report: { contains: Wrote } } }

  - name: one that is there is left alone
    stubs: { look: [{ text: present }] }
    expect: { status: succeeded, visits: { survey: 0 }, outputs: { report: { contains: --update } } }

  - name: a draft with false links is not saved
    params: { update: true }
    stubs: { look: [{ text: present }], detect: [{}], survey: [{}], write: [{ reason: gate, text: no such file }] }
    expect: { status: failed, visits: { save: 0 }, outputs: { report: AGENTS.md was not written. no such file } }
