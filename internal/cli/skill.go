package cli

import "github.com/fleet/fleet/bundled"

type skillCmd struct{}

func (skillCmd) Run(a *app) error {
	text, err := bundled.Guide()
	if err != nil {
		return err
	} else if a.wantsJSON() {
		return a.printJSON(map[string]string{"text": text})
	}
	_, err = a.stdout.WriteString(text)
	return err
}
