#pragma once

#include "plan/backend.h"

extern const struct fh_backend fh_cpu_backend;
