// The one piece of C++: callers free these arrays with delete[], so they must come from new[].
#include <algorithm>
#include <cstdint>
#include <new>

extern "C" int64_t *fh_copy_with_new(const int64_t *values, size_t count)
{
    auto *copy = new (std::nothrow) int64_t[count];
    if (copy)
        std::copy_n(values, count, copy);
    return copy;
}
