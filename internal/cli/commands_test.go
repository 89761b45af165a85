package cli

import (
	"testing"

	"github.com/alecthomas/kong"
)

func TestEachCommandIsParsedAlone(t *testing.T) {
	for _, command := range kong.Must(&commands{}).Model.Children {
		if built := kong.Must(grammarFor([]string{command.Name})).Model.Children; len(built) != 1 || built[0].Name != command.Name {
			t.Errorf("%s builds %d commands; give its field a name tag", command.Name, len(built))
		}
	}
}

func BenchmarkGrammar(b *testing.B) {
	for _, word := range []string{"runs", "unknown"} {
		b.Run(word, func(b *testing.B) {
			for b.Loop() {
				kong.Must(grammarFor([]string{word}))
			}
		})
	}
}
