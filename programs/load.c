#include "programs/load.h"

LoadOptions load_defaults(void) {
    return (LoadOptions){.machine = machine_default(), .shape = SCORED_SHAPE};
}
