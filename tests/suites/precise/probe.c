/* The one case that every PMU has, so that the suite can say why it has no others. */
#include "pmu/precise.h"

#include "arch/fault.h"
#include "tests/framework/case.h"

SUITE(precise, 90);

CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS, precise, probe,
          "where precise sampling is offered, its registers can be reached")
{
    struct phrase description;
    struct fault fault;

    case_rule(registers_accessible);
    if (!precise_probe(pmu, &description))
        case_skip("%s", description.text);
    case_note("%s", description.text);
    expect(!access_faulted(&fault), "expected the registers of %s to answer, but %s",
           description.text, fault_describe(&fault).text);
}
