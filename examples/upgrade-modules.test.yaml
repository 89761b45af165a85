cases:
  - name: one upgrade that cannot be mended does not stop the next
    stubs:
      baseline: [{}]
      outdated: [{ output: "a@v2\nb@v3" }]
      upgrade: [{ items: [{ reason: gate }, {}] }]
    expect: { status: failed, reason: gate, outputs: { upgraded: [b@v3] } }
