/* What the simulated driver shares with the runtime. */
#pragma once

#include <cstddef>
#include <cstdint>

namespace simulated
{

/* Takes some of the GPU's memory, or gives it back. False if there is too little. */
bool charge(int64_t bytes);

/* Tells the runtime which device a mapping is on, or with a negative one that it has gone. */
void set_mapping(char *address, size_t bytes, int device);

} // namespace simulated
