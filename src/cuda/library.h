/* NVIDIA's libraries, each loaded when it is first needed, since they take hundreds of megabytes.
 */
#pragma once

#include "cuda/stream_context.h"

/* Declares a member of a library that has the function of this name, with its header's type. */
#define LIBRARY_FUNCTION(name)                                                                     \
    decltype(&::name) name /* NOLINT(bugprone-macro-parentheses): it is declared */ =              \
        reinterpret_cast<decltype(&::name)>(find(#name))

namespace foothill
{

/* What a call gives, with no message, for a problem that its library does not take. */
constexpr int DECLINED = -2;

class library
{
  public:
    library(const char *name, int major);

    bool is_usable() const
    {
        return !failure.chars[0];
    }

    /* A line for `foothill info`. */
    template <class Version> void describe(fh_text *text, const char *name, Version version) const
    {
        if (is_usable())
            fh_append(text, "%s: %zu\n", name, version());
        else
            fh_append(text, "%s: absent, so slow kernels stand in (%.100s)\n", name, failure.chars);
    }

  protected:
    void *find(const char *name);

  private:
    fh_text failure = {};
    void *handle;
};

/* The stream's own memory for libraries, grown to this size. False if there is not enough. */
bool provide_workspace(const stream_context &context, size_t bytes);

void describe_cublas(fh_text *text);
void describe_cudnn(fh_text *text);

} // namespace foothill
