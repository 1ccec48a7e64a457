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
func (c *connecting) askForNames(
	ctx context.Context, survey *hosted.Survey, pinned *hosted.Pinned,
) (*hosted.Pinned, error) {
	// choose asks until it gets an answer that works, or none.
	choose := func(answers map[string]string, key, question string) (bool, error) {
		for {
			answer, err := c.Ask(ctx, question+c.Text(" (Enter to skip): ", " (Enter para omitir): "), false)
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
				c.prompt("The server's other tools are: %s", "Las otras herramientas del servidor son: %s",
					lang.Clip(strings.Join(others, ", "), 6000))
			}
			_, err = choose(c.choices.Names, want.Name, c.Text("Its name for %s", "Su nombre para %s", want.Name))
		}
		for answered := true; answered && err == nil && pinned.Tools[want.Name].Lacks != ""; {
			pin := pinned.Tools[want.Name]
			c.prompt("%s takes: %s", "%s recibe: %s", pin.Remote, argumentNames(pin))
			if pin.Lacks == hosted.Amount {
				c.prompt("If its amount is in cents, skip this and pass --argument %s.cents=NAME.",
					"Si su monto va en céntimos, omita esto y use --argument %s.cents=NOMBRE.", want.Name)
			}
			question := c.Text("Which is the %s", "Cuál de ellos corresponde a %s", pin.Lacks)
			answered, err = choose(c.choices.Arguments, want.Name+"."+string(pin.Lacks), question)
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
		return c.opened.Registry.Tool(name) != nil || slices.ContainsFunc(c.wants, func(want hosted.Want) bool {
			return pinned.Tools[want.Name].Remote == name
		})
	})
}

func argumentNames(pin hosted.Pin) string {
	names := make([]string, len(pin.Args))
	for i, arg := range pin.Args {
		names[i] = arg.Remote + " (" + arg.Type + ")"
	}
	return strings.Join(names, ", ")
}

// matching says what became of one of our tools.
type matching struct {
	Tool   string `json:"tool"`
	Status string `json:"status"`
	Remote string `json:"remote,omitempty"`
	Note   string `json:"note,omitempty"`

	status, note lang.Text
}

var matched = lang.T("matched", "lista")

func match(want hosted.Want, pinned *hosted.Pinned) matching {
	pin, found := pinned.Tools[want.Name]
	m := matching{Tool: want.Name, Remote: pin.Remote, status: lang.T("missing", "falta")}
	switch {
	case !found && want.Assumed:
		m.note = lang.T("its name is assumed; --map %s=NAME gives the real one",
			"su nombre es supuesto; --map %s=NOMBRE indica el verdadero", want.Name)
	case !found:
		m.note = lang.T("the server does not offer it to this sign-in", "el servidor no la ofrece a esta sesión")
	case pin.Problem != "":
		m.status = lang.T("refused", "no apta")
		m.note = lang.T("%s. It takes: %s", "no se puede usar con seguridad (detalle técnico: %s). Recibe: %s",
			pin.Problem, argumentNames(pin))
	case len(pin.LeftOut) > 0:
		m.status = matched
		m.note = lang.T("it leaves out %s", "omite %s", strings.Join(pin.LeftOut, ", "))
	default:
		m.status = matched
	}
	m.Status = m.status.EN
	m.Note = m.note.EN
	return m
}

// report says which of our tools work, and what would make the others.
func (c *connecting) report(pinned *hosted.Pinned) error {
	var rows []matching
	working := 0
	for _, want := range c.wants {
		row := match(want, pinned)
		if row.status == matched {
			working++
		}
		rows = append(rows, row)
	}
	if c.json {
		return c.print(struct {
			Commerce string     `json:"commerce"`
			Business string     `json:"business"`
			Matched  int        `json:"matched"`
			Tools    []matching `json:"tools"`
		}{c.link.Commerce, pinned.Business.Name, working, rows})
	}
	for _, row := range rows {
		tool := row.Tool
		if row.Remote != "" && row.Remote != row.Tool {
			tool = c.Text("%s as %s", "%s como %s", row.Tool, row.Remote)
		}
		c.Say("%-8s %s", row.status.In(c.Language), strings.TrimSuffix(tool+": "+row.note.In(c.Language), ": "))
	}
	c.Tell("\nConnected %s: %d of %d tools matched. Restart your AI client so that it sees their arguments.",
		"\nSe conectó %s: %d de %d herramientas están listas. Reinicie su asistente para que pueda usarlas.",
		c.link.Commerce, working, len(rows))
	return nil
}
