#include "cli/command.h"

#include <kiln/result.h>

static bool run(const Arguments *arguments, KilnError *error) {
    KilnResult *result = kiln_result_open(arguments->operands[0], error);
    if (!result) return false;
    if (option_given(arguments, "json"))
        kiln_result_print_json(result, stdout);
    else
        kiln_result_print(result, stdout);
    kiln_result_close(result);
    return true;
}

static const Option options[] = {{"json", 0, NULL, "print JSON, for scripts"}, {0}};

const Command info_command = {.name = "info",
                              .usage = "RESULT.h5 [--json]",
                              .summary = "Verify a result or a checkpoint, and say what it holds",
                              .least_operands = 1,
                              .most_operands = 1,
                              .options = options,
                              .run = run};
