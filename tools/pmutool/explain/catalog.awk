# Writes the tables of catalog.h from the image's C sources, which the host cannot compile.
# A case has the rules that its own function names, and those of the functions that it reaches.

function note_words(line,    word) {
    while (match(line, /(case_rule|expect_rule|fail_rule|RULE_OF)\( *[a-z0-9_]+|[a-z_][a-z0-9_]*/)) {
        word = substr(line, RSTART, RLENGTH)
        line = substr(line, RSTART + RLENGTH)
        if (sub(/^.*\( */, "", word))
            names_rule[current, word] = 1
        else if (!((current, word) in mentioned)) {
            mentioned[current, word] = 1
            words[current] = words[current] " " word
        }
    }
}

function visit(key,    list, count, at, next_key) {
    if (key in visited)
        return
    visited[key] = 1
    count = split(words[key], list, " ")
    for (at = 1; at <= count; at++) {
        next_key = file_of[key] ":" list[at]
        if (next_key in file_of)
            visit(next_key)
        else if (list[at] in exported)
            visit(exported[list[at]])
    }
}

function begin_definition(    name) {
    if (head ~ /^[A-Z0-9_]*CASE[A-Z_]*\(/ && match(head, /[a-z0-9_]+, +[a-z0-9_]+, +"/)) {
        name = substr(head, RSTART, RLENGTH)
        sub(/, +"$/, "", name)
        sub(/, +/, ".", name)
        current = FILENAME ":" name
        cases[++case_count] = current
        name_of[current] = name
        summary[current] = substr(head, RSTART + RLENGTH - 1)
        sub(/\) *$/, "", summary[current])
    } else if (match(head, /[a-z_][a-z0-9_]*(\(|(\[[A-Z_]*\])? = \{)/)) {
        name = substr(head, RSTART, RLENGTH)
        sub(/[^a-z0-9_].*/, "", name)
        current = FILENAME ":" name
        if (head !~ /^static/)
            exported[name] = current
    }
    file_of[current] = FILENAME
    head = ""
}

BEGIN { print "#include \"tools/pmutool/explain/catalog.h\"\n" }

/^RULE\(/ || rule != "" {
    print
    rule = rule $0
    if (/\);$/) {
        gsub(/^RULE\( *|,.*/, "", rule)
        rules[++rule_count] = rule
        rule = ""
    }
    next
}

/^}/ { current = ""; next }
current != "" { note_words(previous $0); previous = /\($/ ? $0 : ""; next }
/^[A-Za-z]/ { head = "" }
/^{/ { begin_definition(); next }
{ head = head $0 " " }
/^[a-z].* = \{$/ { begin_definition() }

END {
    print "\nconst struct rule *const catalog_rules[] = {"
    for (r = 1; r <= rule_count; r++)
        print "    &rule_" rules[r] ","
    print "    NULL};\n\nconst struct catalog_case catalog_cases[] = {"
    for (c = 1; c <= case_count; c++) {
        split("", visited)
        visit(cases[c])
        list = ""
        for (r = 1; r <= rule_count; r++) {
            for (key in visited) {
                if ((key, rules[r]) in names_rule) {
                    list = list "&rule_" rules[r] ", "
                    break
                }
            }
        }
        printf "    {\"%s\", %s, (const struct rule *const[]){%sNULL}},\n", name_of[cases[c]],
            summary[cases[c]], list
    }
    print "    {NULL, NULL, NULL}};"
}
