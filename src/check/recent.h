/* What has failed the check lately, with its repeats, so that a test runner can blame one test. */
#pragma once

#include <stddef.h>

/* `title` is such as "stream-race". Past a few KiB the rest is dropped. */
void fh_keep_recent_finding(const char *title, const char *text, const char *cure);
void fh_take_recent_findings(char *text, size_t size);
