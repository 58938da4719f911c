// The parts of a program that advice points at. A site is the slots that one line made; or, where
// lines would not group them, those of one stage, or of one operation on scratch of one name.
#ifndef VLIW_API_ADVICE_SITES_H
#define VLIW_API_ADVICE_SITES_H

#include "isa/program.h"
#include "support/json.h"

typedef uint32_t SiteId; // from 1; 0 is for slots that the compiler made from nothing

typedef enum { SITES_BY_LINE, SITES_BY_STAGE, SITES_BY_OPERATION } SiteKind;

typedef struct {
    uint32_t first_pc, first_slot;
} AdviceSite;

typedef struct {
    const Program *program;
    SiteKind kind;
    ARRAY(AdviceSite) by_id;
    // The program, with each slot's SiteId as the line in its origin. The compiler carries that
    // through to the slots that it makes, and decides nothing by it. All but the origins is
    // borrowed.
    Program marked;
} Sites;

void sites_find(Sites *sites, const Program *program);
void sites_free(Sites *sites);

// For the marked program, or one compiled from it.
static inline SiteId site_of_slot(const Program *marked, uint32_t slot) {
    return program_origin(marked, slot).line;
}

// "walk.py:87 from walk.py:120  emit(...)", "stage hash, from pc 12" or "load into node*, from pc
// 7"
void site_format(Text *text, const Sites *sites, SiteId id);
// Members of an open object: "pc" and "slot" for its first slot, and that slot's origin.
void site_json(Json *json, const Sites *sites, SiteId id);

#endif
