#include "codegen/backend/work.h"

Demand demand_of(const Ir *ir) {
    Demand work = {0};
    ARRAY_EACH (const IrOp, op, ir->ops)
        demand_add(&work, op_unit(ir, op), lane_count(op->lanes), 1);
    return work;
}

WorkBound work_bound(const Ir *ir, const Machine *machine) {
    Demand work = demand_of(ir);
    return demand_bound(&work, machine);
}
