package definitions

import "testing"

func TestMCPFiles(t *testing.T) {
	o := world(t, nil, map[string]string{"repo/.mcp.json": "{}", "repo/agency.toml": "", "repo/.cursor/mcp.json/folder": ""})
	trusted := func(setting *bool) (names []string) {
		o.Trust.MCP = setting
		for _, f := range Open(o).MCPFiles() {
			if f.Trusted && f.Warnings() == nil {
				names = append(names, f.Name)
			}
		}
		return names
	}
	equal(t, "at first", trusted(nil), nil)
	equal(t, "by the setting", trusted(new(true)), []string{".mcp.json", "agency.toml"})
	check(t, Open(o).Review().Allow())
	write(t, o.Dir, map[string]string{"agency.toml": "# edited"})
	equal(t, "allowed, then one edited", trusted(nil), []string{".mcp.json"})
	equal(t, "switched off", trusted(new(false)), nil)
}

func TestTeamFileLosesItsByteOrderMark(t *testing.T) {
	f, err := Open(world(t, nil, map[string]string{"repo/.fleet/team.toml": "\uFEFFurl = 'x'\r\n"})).TeamFile()
	check(t, err)
	equal(t, "text", f.Text, "url = 'x'\n")
}
