#pragma once

void fh_close_events(void);
