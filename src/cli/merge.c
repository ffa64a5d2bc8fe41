#include "cli/command.h"

#include <kiln/result.h>
#include <limits.h>

static bool run(const Arguments *arguments, KilnError *error) {
    const char *output = option_text(arguments, "output");
    if (!output) return fail(error, KILN_BAD_INPUT, "kiln merge: name the merged file with -o OUT.h5");
    KilnResult *merged = kiln_merge(arguments->operands, (size_t)arguments->operand_count, output,
                                    option_given(arguments, "overwrite"), error);
    if (!merged) return false;
    if (!option_given(arguments, "quiet")) kiln_result_print_summary(merged, stdout);
    kiln_result_close(merged);
    return true;
}

static const Option options[] = {
    {"output", 'o', "OUT.h5", "the merged result"},
    {"overwrite", 0, NULL, "replace the output if it exists"},
    {"quiet", 0, NULL, "print only errors"},
    {0},
};

const Command merge_command = {.name = "merge",
                               .usage = "A.h5 B.h5... -o OUT.h5",
                               .summary = "Combine passes of one scene that were rendered apart",
                               .least_operands = 1,
                               .most_operands = INT_MAX,
                               .options = options,
                               .run = run};
