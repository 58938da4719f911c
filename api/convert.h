// The convert job: recording in a program what it is for, before it is written in another format.
#ifndef VLIW_API_CONVERT_H
#define VLIW_API_CONVERT_H

#include "api/load.h"

// Records the shape and the contract that the settings give. A contract is a claim, so it fails
// with ERROR_WRONG if the kernel does not meet it.
bool convert_job(Loaded *loaded, const Settings *settings, Error *error);

#endif
