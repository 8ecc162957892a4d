/* What PyTorch's own functions can reach through the torch-npu wheel, and Foothill lacks. */
#include <stdio.h>

#include "base/compiler.h"
#include "command/command.h"

static const struct {
    const char *use, *operators;
} missing[] = {
    {"nn.LSTM", "aclnnLSTM, aclnnLstmBackward"},
    {"nn.GRU", "aclnnGRU, aclnnGRUBackward"},
    {"The gradient of cdist", "aclnnCdistBackward"},
    {"quantize_per_tensor, quantize_per_channel", "aclnnQuantize"},
    {"_scaled_grouped_mm", "aclnnGroupedMatmulV5"},
    {"_scaled_mm", "aclnnQuantMatmulV5"},
    {"_masked_softmax", "aclnnScaledMaskedSoftmax"},
};

void print_missing_operators(bool is_markdown)
{
    puts(is_markdown ? "\n| Missing for PyTorch | Operators |\n|---|---|"
                     : "\nMissing for PyTorch:");
    for (size_t i = 0; i < FH_COUNT_OF(missing); i++)
        printf(is_markdown ? "| %s | %s |\n" : "  %-42s %s\n", missing[i].use,
               missing[i].operators);
    puts("\nSo is every npu_* function of the wheel whose operator is not above, and whatever the\n"
         "wheel sends to the older single-operator API. Each raises an error that names it.");
}
