package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tilopay-mcp/internal/base/lang"
	"tilopay-mcp/internal/tilopay/hosted"
)

// askForNames offers the owner each assumed tool that was not found, and each argument that a guard needs.
func (c *connecting) askForNames(ctx context.Context, survey *hosted.Survey, pinned *hosted.Pinned) (*hosted.Pinned, error) {
	// choose asks until it gets an answer that works, or none.
	choose := func(answers map[string]string, key, question string) (bool, error) {
		for {
			answer, err := c.Ask(ctx, question+" (Enter to skip): ", false)
			if answer == "" {
				return false, err
			}
			answers[key] = answer
			repinned, err := survey.Pin(c.wants, c.choices)
			if err == nil {
				pinned = repinned
				return true, nil
			}
			delete(answers, key)
			fmt.Fprintln(c.Stderr, c.Safe(err.Error()))
		}
	}
	others := c.otherTools(survey, pinned)
	listed := false
	for _, want := range c.wants {
		var err error
		if _, found := pinned.Tools[want.Name]; !found && want.Assumed && len(others) > 0 {
			if !listed {
				listed = true
				fmt.Fprintln(c.Stderr, c.Safe("The server's other tools are: "+lang.Clip(strings.Join(others, ", "), 6000)))
			}
			_, err = choose(c.choices.Names, want.Name, "Its name for "+want.Name)
		}
		for answered := true; answered && err == nil && pinned.Tools[want.Name].Lacks != ""; {
			pin := pinned.Tools[want.Name]
			fmt.Fprintf(c.Stderr, "%s takes: %s\n", pin.Remote, argumentNames(pin))
			if pin.Lacks == hosted.Amount {
				fmt.Fprintf(c.Stderr, "If its amount is in cents, skip this and pass --argument %s.cents=NAME.\n", want.Name)
			}
			answered, err = choose(c.choices.Arguments, want.Name+"."+string(pin.Lacks), "Which is the "+string(pin.Lacks))
		}
		if err != nil {
			return nil, err
		}
	}
	return pinned, nil
}

// otherTools are the server's tools that stand for none in our catalog.
func (c *connecting) otherTools(survey *hosted.Survey, pinned *hosted.Pinned) []string {
	return slices.DeleteFunc(survey.Names(), func(name string) bool {
		return c.opened.Registry.Tool(name) != nil || slices.ContainsFunc(c.wants, func(want hosted.Want) bool { return pinned.Tools[want.Name].Remote == name })
	})
}

func argumentNames(pin hosted.Pin) string {
	names := make([]string, len(pin.Args))
	for i, arg := range pin.Args {
		names[i] = arg.Remote + " (" + arg.Type + ")"
	}
	return strings.Join(names, ", ")
}

// report says which of our tools work, and what would make the others.
func (c *connecting) report(pinned *hosted.Pinned) error {
	type row struct {
		Tool   string `json:"tool"`
		Status string `json:"status"`
		Remote string `json:"remote,omitempty"`
		Note   string `json:"note,omitempty"`
	}
	var rows []row
	matched := 0
	for _, want := range c.wants {
		pin, found := pinned.Tools[want.Name]
		line := row{Tool: want.Name, Status: "missing", Remote: pin.Remote}
		switch {
		case !found && want.Assumed:
			line.Note = "its name is assumed; --map " + want.Name + "=NAME gives the real one"
		case !found:
			line.Note = "the server does not offer it to this sign-in"
		case pin.Problem != "":
			line.Status, line.Note = "refused", pin.Problem+". It takes: "+argumentNames(pin)
		default:
			line.Status = "matched"
			matched++
			if len(pin.LeftOut) > 0 {
				line.Note = "it leaves out " + strings.Join(pin.LeftOut, ", ")
			}
		}
		rows = append(rows, line)
	}
	if c.json {
		return c.print(struct {
			Commerce string `json:"commerce"`
			Business string `json:"business"`
			Matched  int    `json:"matched"`
			Tools    []row  `json:"tools"`
		}{c.link.Commerce, pinned.Business.Name, matched, rows})
	}
	for _, line := range rows {
		if line.Remote != "" && line.Remote != line.Tool {
			line.Tool += " as " + line.Remote
		}
		c.Say("%-8s %s", line.Status, strings.TrimSuffix(line.Tool+": "+line.Note, ": "))
	}
	c.Say("\nConnected %s: %d of %d tools matched. Restart your AI client so that it sees their arguments.", c.link.Commerce, matched, len(rows))
	return nil
}
