package e2e

import (
	"regexp"
	"slices"
	"testing"

	"tilopay-mcp/docs"
	"tilopay-mcp/internal/test/harness"
)

func TestHelpAnswersInTheQuestionsLanguage(t *testing.T) {
	c := harness.Empty(t)
	for question, heading := range map[string]string{
		"¿Cómo hago un respaldo?":                    "Hacer un respaldo o copia de seguridad",
		"no me llega el codigo":                      "No me llega el código",
		"¿Qué hago si el resultado es desconocido?":  "Resultado desconocido",
		"voy a cambiar de computadora":               "Cambiar de computadora",
		"¿cómo abro el menú?":                        "El menú",
		"Windows bloquea el programa":                "Si el sistema lo bloquea",
		"dónde está el archivo de Excel":             "Dónde quedan los archivos",
		"quiero importar mis clientes":               "Importar clientes o productos",
		"los correos no salen desde Gmail":           "No salen los correos",
		"What do I do when the system blocks it?":    "If the system blocks it",
		"where do codes go when there is no desktop": "Where codes go",
	} {
		if got := c.Call("tilopay_help_guides", args{"query": question}).Get("sections.0.heading"); got != heading {
			t.Errorf("%q found %q, want %q", question, got, heading)
		}
	}
}

func TestHelpGivesCommandsThatWorkWhenPasted(t *testing.T) {
	t.Parallel()
	c := harness.Sandbox(t).Connect()
	for _, question := range []string{"¿cómo abro el menú?", "how do I open the menu"} {
		c.Call("tilopay_help_guides", args{"query": question}).Has("--sandbox menu`").Lacks("`tilopay-mcp menu`")
	}
}

func TestSpanishPagesLeadOnlyToEachOther(t *testing.T) {
	link := regexp.MustCompile(`\[([^]]*)\]\(([^)#]+)`)
	for _, name := range docs.Spanish() {
		page, err := docs.Pages.ReadFile(name)
		harness.Equal(t, "error", err, nil)
		for _, match := range link.FindAllStringSubmatch(string(page), -1) {
			if match[1] != "In English" && !slices.Contains(docs.Spanish(), match[2]) {
				t.Errorf("%s sends an owner to %s", name, match[2])
			}
		}
	}
}
