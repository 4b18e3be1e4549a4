#!/bin/sh
# Renders the SVG sources. Needs rsvg-convert and ImageMagick.
set -eu
cd "$(dirname "$0")"

# Tauri accepts only 8-bit RGBA, which PNG32 forces.
render() { rsvg-convert -w "$2" -h "$2" "$1" | convert - -strip "PNG32:$3"; }

render icon.svg 32 32x32.png
render icon.svg 128 128x128.png
render icon.svg 512 icon.png
render tray.svg 64 tray.png
render tray-trouble.svg 64 tray-trouble.png
convert icon.png -define icon:auto-resize=32,16,24,48,64,256 icon.ico
