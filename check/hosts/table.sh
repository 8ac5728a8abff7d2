#!/bin/bash
# Every host and version of table.txt, or the rows that contain $ROWS.
. "$(dirname "$0")/../lib.sh"
. check/driver/hosts.sh

while read -ra row; do
    expect_healthy samples=10 "${row[@]}"
done < <(grep -v '^#' check/hosts/table.txt | grep -F -- "${ROWS:-}")
