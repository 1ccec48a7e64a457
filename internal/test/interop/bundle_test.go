package interop_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"tilopay-mcp/internal/test/harness"
)

const mcpb = "node_modules/.bin/mcpb"

// unpackedBundle packs a file as a release would, then unpacks and validates it with the format's own tool.
func unpackedBundle(w *harness.World, binary, system string) (folder string, manifest harness.Result) {
	w.T.Helper()
	_, noZip := exec.LookPath("zip")
	harness.Require(w.T, noZip == nil, "zip")
	scratch := w.T.TempDir()
	bundle, folder := filepath.Join(scratch, "tilopay-mcp_1.2.3_"+system+"_amd64.mcpb"), filepath.Join(scratch, "Claude Extensions")
	run(w, exec.Command("sh", filepath.Join(harness.Root(), "packaging", "mcpb.sh"), binary, "1.2.3", bundle))
	run(w, node(w, mcpb, "unpack", bundle, folder))
	run(w, node(w, mcpb, "validate", filepath.Join(folder, "manifest.json")))
	text, err := os.ReadFile(filepath.Join(folder, "manifest.json"))
	w.Check(err)
	manifest = harness.Parse(w.T, string(text)).Is("version", "1.2.3", "manifest_version", "0.3").Lacks("sensitive")
	_, err = os.Stat(filepath.Join(folder, manifest.Get("server.entry_point")))
	w.Check(err)
	_, err = os.Stat(filepath.Join(folder, manifest.Get("icon")))
	w.Check(err)
	manifest.Find("tools", "name", "tilopay_sales_summary").Has("description")
	return folder, manifest
}

func TestBundleRunsWithoutItsExecuteBit(t *testing.T) {
	requireNode(t)
	w := harness.Sandbox(t)
	folder, manifest := unpackedBundle(w, harness.Binary(t), "linux")
	w.Check(os.Chmod(filepath.Join(folder, manifest.Get("server.entry_point")), 0o644))

	// Two options are left unset, which must not leave their placeholders in the command.
	s := serverOf(w)
	config, _ := run(w, node(w, "bundle.mjs", folder, `{"sandbox": true}`))
	harness.Parse(t, config).Lacks("${")
	w.Check(json.Unmarshal([]byte(config), &s))
	sdk(w, s, "client", "auto", "modern").call("tilopay_list_transactions", nil).Is("structuredContent.sandbox", "true", "structuredContent.error", "")
}

func TestBundleForWindows(t *testing.T) {
	requireNode(t)
	_, manifest := unpackedBundle(harness.Sandbox(t), "doc.go", "windows") // Any file serves, since it is not run.
	manifest.Is("compatibility.platforms", `["win32"]`, "server.mcp_config.platform_overrides.win32.command", "${__dirname}/"+manifest.Get("server.entry_point"))
}
