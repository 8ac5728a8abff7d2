#!/bin/bash
# Prints an 8x16 console font as a PSF 1 header and its first 128 glyphs.
# usage: tools/release/make-font.sh FILE        PSF 1 or 2, compressed by gzip or not
set -eu

[[ -f $1 ]] || { echo "no console font${1:+ at $1}; run tools/setup.sh" >&2 && exit 1; }
read -ra header < <(gzip -dcf "$1" | od -An -v -tu1 -w32 -N32)
case "${header[*]}" in
'54 4 '?' 16 '*) start=4 ;;
'114 181 74 134 '*' 16 0 0 0 8 0 0 0') start=${header[8]} ;;
*) echo "$1 is not a PSF font of 8x16 pixels" >&2 && exit 1 ;;
esac
printf '\x36\x04\x00\x10'
gzip -dcf "$1" | tail -c +$((start + 1)) | head -c $((128 * 16))
