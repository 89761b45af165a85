// Package resource declares what GitHub actions give to workflows. The planner
// reads their types from the json and enum tags.
package resource

// An Issue is an item of an intake.
type Issue struct {
	ID     int      `json:"id"`
	Number int      `json:"number"`
	Title  string   `json:"title"`
	Body   string   `json:"body"`
	State  string   `json:"state" enum:"open closed"`
	URL    string   `json:"url"`
	Author string   `json:"author"`
	Labels []string `json:"labels"`
}

// An IssueThread is an issue with its comments.
type IssueThread struct {
	Issue
	Comments []Comment `json:"comments"`
}

// A Pull is a pull request.
type Pull struct {
	Number int      `json:"number"`
	Title  string   `json:"title"`
	Body   string   `json:"body"`
	State  string   `json:"state" enum:"open closed"`
	URL    string   `json:"url"`
	Author string   `json:"author"`
	Labels []string `json:"labels"`
	Draft  bool     `json:"draft"`
	Merged bool     `json:"merged"`
	Branch string   `json:"branch"`
	Base   string   `json:"base"`
	Head   string   `json:"head"`
}

// A PullThread is a pull request with its comments and reviews.
type PullThread struct {
	Pull
	Comments []Comment `json:"comments"`
}

// A Comment is a comment, a review, or a review's comment on a line.
type Comment struct {
	Kind   string `json:"kind" enum:"comment review inline"`
	Author string `json:"author"`
	Body   string `json:"body"`
	URL    string `json:"url"`
	State  string `json:"state,omitempty" enum:"approved changes_requested commented dismissed"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// Checks are the check runs and statuses of a commit.
type Checks struct {
	Status string  `json:"status" enum:"passed failed pending none"`
	Checks []Check `json:"checks"`
}

// A Check is one check run or status.
type Check struct {
	Name    string `json:"name"`
	Status  string `json:"status" enum:"passed failed pending"`
	URL     string `json:"url"`
	Summary string `json:"summary"`
}

// Pushed is a branch as it was pushed.
type Pushed struct {
	Branch string `json:"branch"`
	Head   string `json:"head"`
}

// Posted is a comment that was made.
type Posted struct {
	ID  int64  `json:"id"`
	URL string `json:"url"`
}

// Labelled holds the labels that an issue or a pull request now has.
type Labelled struct {
	Labels []string `json:"labels"`
}

// A Review is the verdict on a pull request's head.
type Review struct {
	Verdict  string    `json:"verdict" enum:"approved changes closed"`
	Comments []Comment `json:"comments"`
	Number   int       `json:"number"`
	URL      string    `json:"url"`
	Head     string    `json:"head"`
	Merged   bool      `json:"merged"`
}

// Merged is a pull request that is merged, and the commit that this made.
type Merged struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	Head   string `json:"head"`
	Commit string `json:"commit"`
}
