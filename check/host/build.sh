#!/bin/bash
# The build follows its flags and its list of sources, and describes itself in compile_commands.json.
. "$(dirname "$0")/../lib.sh"

image=build/riscv64/pmutest.Image
object=build/riscv64/lib/glob.c.o
in_copy() { env -u MAKEFLAGS -u MAKELEVEL make --no-print-directory -C "$scratch/copy" "$@"; }

# The objects are only touched, since another folder changes nothing in them.
mkdir -p "$scratch/copy/build"
cp -a Makefile arch boot check lib linker model pmu tests tools "$scratch/copy"
cp -a build/riscv64 build/font.* "$scratch/copy/build"
in_copy -s build/riscv64/{compiling,linking} build/font.psf
in_copy -s -t "$image"
run in_copy -q "$image"
expect_status 0

mkdir "$scratch/copy/tests/new"
echo 'const char extra[] = "a new folder'\''s marker";' >"$scratch/copy/tests/new/extra.c"
run in_copy "$image"
expect_equal "only the new file is compiled" "$(grep -F '[CC]' "$out")" \
    "[CC] build/riscv64/tests/new/extra.c.o"
expect "the image has it" contains "$scratch/copy/$image" "new folder's marker"

rm -r "$scratch/copy/tests/new"
run in_copy "$image"
expect_status 0
expect "the image has lost it" lacks "$scratch/copy/$image" "new folder's marker"

run in_copy "$object" WARNINGS=-Wall
expect_out "^\[CC\] $object"
run in_copy -q "$object" WARNINGS=-Wall
expect_status 0
run in_copy V=1 "$object"
expect_out 'gcc .*-Wextra.* lib/glob.c'

for source in arch/aarch64/gic.c model/plugin.c tools/pmutool/main.c; do
    run jq -r --arg file "$source" '.[] | select(.file == $file).command' build/compile_commands.json
    expect "its command compiles $source" sh -c "$(<"$out") -fsyntax-only -MF /dev/null"
    expect_out "$source$"
done
