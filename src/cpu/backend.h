#pragma once

#include "backend/backend.h"

extern const struct fh_backend fh_cpu_backend;
