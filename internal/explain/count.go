package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A count is a polynomial in n, the largest of the counts that cannot be known
// before a run. Entry i multiplies n to the power i. No entry is negative.
type count []float64

// unknownCount is n itself.
func unknownCount() count { return count{0, 1} }

func (a count) plus(b count) count {
	sum := make(count, max(len(a), len(b)))
	copy(sum, a)
	for i, x := range b {
		sum[i] += x
	}
	return sum
}

func (a count) times(b count) count {
	if a.isZero() || b.isZero() {
		return nil
	}
	product := make(count, len(a)+len(b)-1)
	for i, x := range a {
		for j, y := range b {
			product[i+j] += min(x, tooLarge) * min(y, tooLarge)
		}
	}
	if len(product) > maxDegree+1 {
		return count{tooLarge}
	}
	return product
}

// Past these a count is no longer exact, or no longer of use.
const (
	tooLarge  = 1 << 53
	maxDegree = 53
)

func (a count) isZero() bool { return !slices.ContainsFunc(a, func(x float64) bool { return x != 0 }) }

func (a count) overflows() bool {
	return slices.ContainsFunc(a, func(x float64) bool { return x >= tooLarge })
}

// number returns the count's value, or nil if it depends on n or is too large.
func (a count) number() *int64 {
	if a.overflows() || len(a) > 1 && !a[1:].isZero() {
		return nil
	}
	return new(int64(a.at(0)))
}

func (a count) at(n float64) (sum float64) {
	for i, x := range a {
		sum += x * math.Pow(n, float64(i))
	}
	return sum
}

// terms writes each term that is not zero, given a way to write its coefficient.
func (a count) terms(write func(float64) string, factor ...string) (terms []string) {
	for i, x := range a {
		factors := []string{write(x)}
		if i == 1 {
			factors = append(factors, "n")
		} else if i > 1 {
			factors = append(factors, fmt.Sprint("n^", i))
		}
		if factors = append(factors, factor...); factors[0] == "1" && len(factors) > 1 {
			factors = factors[1:]
		}
		if x != 0 {
			terms = append(terms, strings.Join(factors, " × "))
		}
	}
	return terms
}

func (a count) String() string { return formula(a.overflows(), a.terms(whole)) }

const uncountable = "too large to count"

func formula(overflows bool, terms []string) string {
	switch {
	case overflows:
		return uncountable
	case terms == nil:
		return "0"
	}
	return strings.Join(terms, " + ")
}

func whole(x float64) string { return fmt.Sprintf("%.0f", x) }

// duration writes milliseconds as durations are written in a workflow.
func duration(ms float64) string {
	var text strings.Builder
	left := int64(ms)
	for i, size := range []int64{3_600_000, 60_000, 1000, 1} {
		if left >= size {
			fmt.Fprint(&text, left/size, []string{"h", "m", "s", "ms"}[i])
			left %= size
		}
	}
	return text.String()
}

// A cost is the most that some work can take.
type cost struct {
	calls  count
	millis count
	// untimed counts the steps whose limit cannot be known. Each takes at most t, the longest such limit.
	untimed count
}

func (a cost) plus(b cost) cost {
	return cost{a.calls.plus(b.calls), a.millis.plus(b.millis), a.untimed.plus(b.untimed)}
}

func (a cost) times(n count) cost {
	return cost{a.calls.times(n), a.millis.times(n), a.untimed.times(n)}
}
