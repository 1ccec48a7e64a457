// Prints the command that a desktop client would run for an unpacked bundle.
// Usage: node bundle.mjs FOLDER '{"option": value}'
import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

const [extensionPath, options] = process.argv.slice(2);
const manifest = JSON.parse(readFileSync(join(extensionPath, "manifest.json"), "utf8"));
const { command, args } = await getMcpConfigForManifest({
  manifest,
  extensionPath,
  systemDirs: {},
  userConfig: JSON.parse(options),
  pathSeparator: sep,
});
console.log(JSON.stringify({ command, args }));
