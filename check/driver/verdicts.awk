# Turns pmutest's KTAP into a line per case: NAME, VERDICT and explanation, separated by tabs.
# With -v name=CASE, prints that case only.

$1 == "#" && $2 == "case" { message = ""; next }
$1 == "#" && $2 ~ /^(platform|note|progress|measure|histogram|rule|source|rerun|checked|untested|selection|checksum|Subtest:|pmutest|\|)$/ { next }
$1 == "#" { sub(/^ *# /, ""); message = message " " $0; next }

/^ +(not )?ok [0-9]+ / {
    verdict = $1 == "ok" ? "pass" : "fail"
    sub(/^ +(not )?ok [0-9]+ /, "")
    if ($2 == "#" && $3 == "SKIP") verdict = "skip"
    if ($2 == "#" && $3 == "XFAIL") verdict = "known"
    if ($2 == "#" && $3 == "XPASS") verdict = "xpass"
    if ($2 == "#" && $3 == "REPORT") verdict = "report"
    if ($2 == "#" && $3 == "ERROR") verdict = "error"
    case_name = $1
    sub(/^[^ ]+( #)?/, "")
    if (name == "" || name == case_name) print case_name "\t" verdict "\t" substr(message $0, 2)
    message = ""
}
