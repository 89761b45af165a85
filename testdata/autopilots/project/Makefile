test:
	@for t in tests/*.sh; do sh "$$t" || exit 1; done; echo all pass
