// The progress of long work, on stderr: one line that is redrawn on a terminal, and otherwise a new
// line now and then. Work that ends soon shows none.
#ifndef VLIW_TOOLS_CLI_PROGRESS_H
#define VLIW_TOOLS_CLI_PROGRESS_H

#include "support/monitor.h"

// There is one stderr, so there is one display. This starts its clock.
Monitor progress_monitor(void);
// Call it before printing anything else.
void progress_clear(void);

#endif
