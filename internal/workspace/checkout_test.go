package workspace

import "testing"

func TestHeadAgreesWithGit(t *testing.T) {
	p := sample(t)
	for _, change := range []string{
		"git checkout -qb a/b",
		"git pack-refs --all",
		"git commit -q --allow-empty -m 'newer than the packed one'",
		"git symbolic-ref refs/heads/alias refs/heads/main; git symbolic-ref HEAD refs/heads/alias",
	} {
		p.sh(change)
		branch, commit, err := Find(p.root).Head()
		if want := p.sh("git branch --show-current; git rev-parse HEAD"); err != nil || branch+"\n"+commit+"\n" != want {
			t.Errorf("after %s: got %q %q %v, want %q", change, branch, commit, err, want)
		}
	}
}
