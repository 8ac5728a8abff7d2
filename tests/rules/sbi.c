/* The PMU extension of RISC-V's Supervisor Binary Interface. */
#include "lib/rule.h"

RULE(sbi_describes_counters,
     "Each counter is described by its type, CSR and width, and any other index is invalid.",
     "The index is cut to 32 bits, or is not checked.",
     RISCV_SBI("PMU Extension, Function: Get details of a counter"));

RULE(sbi_refuses_unknown_function, "An unassigned function gives SBI_ERR_NOT_SUPPORTED.",
     "The default case returns another error.", RISCV_SBI("Binary Encoding"));

RULE(sbi_refuses_invalid_set, "A set with an invalid counter in it gives SBI_ERR_INVALID_PARAM.",
     "Base and mask are added with no check, or invalid counters are passed over.",
     RISCV_SBI("PMU Extension, Functions #2 to #4, their tables of errors"));

RULE(sbi_refuses_reserved_flags, "A reserved flag gives SBI_ERR_INVALID_PARAM.",
     "Unknown flags are ignored.",
     RISCV_SBI("PMU Extension, Functions #2 to #4, their tables of errors"));

RULE(sbi_matches_within_set,
     "Matching picks a counter of the set that is not started and can count the event, or gives "
     "SBI_ERR_NOT_SUPPORTED.",
     "The implementation falls back on the cycle or instret counter.",
     RISCV_SBI("PMU Extension, Function: Find and configure a matching counter"));

RULE(sbi_configuration_flags,
     "SKIP_MATCH takes the set's first counter, CLEAR_VALUE zeroes it, and AUTO_START starts it.",
     "A flag is honoured for only some types of event.",
     RISCV_SBI("PMU Extension, Function: Find and configure a matching counter"));

RULE(sbi_starts_and_stops,
     "Starting and stopping act on exactly the set, from the given or the current value, and RESET "
     "frees the counter.",
     "The stop does not reach the hardware, or the value is lost.",
     RISCV_SBI("PMU Extension, Functions #3 and #4"));

RULE(sbi_reports_state,
     "Starting a started counter, or stopping a stopped one, gives SBI_ERR_ALREADY_STARTED or "
     "SBI_ERR_ALREADY_STOPPED.",
     "Only the last counter's result is returned, or no state is kept.",
     RISCV_SBI("PMU Extension, Functions #3 and #4, their tables of errors"));

RULE(sbi_firmware_counts, "A started firmware counter counts its own event exactly.",
     "Counters on one event share a count.", RISCV_SBI("PMU Extension, Event: Firmware events"));

RULE(sbi_firmware_read,
     "Only a firmware counter can be read by a call, and its upper half is 0 on RV64.",
     "The index is not checked.", RISCV_SBI("PMU Extension, Functions #5 and #6"));

RULE(sbi_snapshot,
     "The snapshot page is checked when it is set, and holds values and flags relative to the "
     "set's base.",
     "Entries are indexed by counter, and not from the base.",
     RISCV_SBI("PMU Extension, Function: Set PMU snapshot shared memory"));

RULE(sbi_event_info,
     "Event information agrees with matching, and refuses bad flags, addresses and reserved bits.",
     "The entries are not checked.", RISCV_SBI("PMU Extension, Function: Get PMU Event info"));
