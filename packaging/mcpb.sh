#!/bin/sh
# Packs one binary as a bundle for Claude Desktop. The system is read from the output's name.
# A manifest can tell systems apart but not processors, so each target has a bundle of its own.
set -eu

usage() {
  echo "usage: $0 BINARY VERSION NAME_{linux|darwin|windows}_ARCH.mcpb" >&2
  exit 2
}
[ $# -eq 3 ] || usage
binary=$1 version=$2 output=$3
case ${output##*/} in
  *_linux_*) platform=linux program=tilopay-mcp ;;
  *_darwin_*) platform=darwin program=tilopay-mcp ;;
  *_windows_*) platform=win32 program=tilopay-mcp.exe ;;
  *) usage ;;
esac

here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/server"
cp "$binary" "$scratch/server/$program"
cp "$here/../LICENSE" "$here/icon.png" "$scratch"
go -C "$here" run ./manifest "$version" "$platform" "server/$program" >"$scratch/manifest.json"
(cd "$scratch" && zip -qX bundle.zip manifest.json icon.png LICENSE "server/$program")
mv "$scratch/bundle.zip" "$output"
