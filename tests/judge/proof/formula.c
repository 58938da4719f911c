#include "tests/judge/proof/formula.h"

#include "tests/suite.h"

#include <ctype.h>

enum { MAX_STACK = 32 };

typedef struct {
    Program *program;
    uint32_t stack[MAX_STACK], depth;
    uint32_t names['Z' - 'A' + 1];
    uint32_t next_word;
} Compiler;

static uint32_t pop(Compiler *self) {
    ck_assert_uint_gt(self->depth, 0);
    return self->stack[--self->depth];
}

static void emit(Compiler *self, Slot slot) {
    program_add_bundle(self->program);
    program_add_slot(self->program, slot);
}

static void push_result(Compiler *self, Op op, uint32_t a, uint32_t b, uint32_t c) {
    emit(self, SLOT(op, self->next_word, a, b, c));
    self->stack[self->depth++] = self->next_word++;
}

static void compile_token(Compiler *self, const char *token, size_t length) {
    Integer integer;
    if (scan_integer(token, length, &integer) == length) {
        push_result(self, OP_CONST, integer.word, 0, 0);
    } else if (length == 1 && islower(*token)) {
        push_result(self, OP_CONST, *token - 'a', 0, 0);
        compile_token(self, "@", 1);
    } else if (isupper(*token)) {
        self->stack[self->depth++] = self->names[*token - 'A'];
    } else if (*token == '=' && isupper(token[1])) {
        self->names[token[1] - 'A'] = pop(self);
    } else if (*token == '@') {
        push_result(self, OP_LOAD, pop(self), 0, 0);
    } else {
        uint32_t right = pop(self), left = pop(self);
        if (*token == '!')
            emit(self, SLOT(OP_STORE, left, right));
        else if (*token == '?')
            push_result(self, OP_SELECT, pop(self), left, right);
        else
            push_result(self, op_find(ENGINE_ALU, token, length), left, right, 0);
    }
}

void formula_compile(Program *program, const char *formula) {
    Compiler self = {program, .depth = 0};
    for (const char *token = formula; *token; token += strspn(token, " ")) {
        size_t length = strcspn(token, " ");
        compile_token(&self, token, length);
        token += length;
    }
    ck_assert_msg(self.depth == 1, "%s leaves %u values", formula, self.depth);
    push_result(&self, OP_CONST, FORMULA_MEMORY_WORDS - 1, 0, 0);
    emit(&self, SLOT(OP_STORE, self.stack[1], self.stack[0]));
}
