#include "codegen/ir/dump_reader.h"

bool dump_fail(const DumpReader *reader, const char *message) {
    return error_at(reader->error, reader->source, (size_t)(reader->at - reader->source->text),
                    "%s", message);
}

bool dump_accept(DumpReader *reader, const char *token) {
    reader->at += strspn(reader->at, " \t\r");
    bool is_there = strncmp(reader->at, token, strlen(token)) == 0;
    reader->at += is_there ? strlen(token) : 0;
    return is_there;
}

bool dump_expect(DumpReader *reader, const char *token) {
    return dump_accept(reader, token) ||
           error_at(reader->error, reader->source, (size_t)(reader->at - reader->source->text),
                    "expected '%s'", token);
}

size_t dump_word(DumpReader *reader) {
    dump_accept(reader, "");
    return strcspn(reader->at, " \t\r\n");
}

bool dump_number(DumpReader *reader, uint32_t *number) {
    size_t word = dump_word(reader);
    Integer integer = {0};
    size_t length = scan_integer(reader->at, word, &integer);
    reader->at += length;
    *number = integer.word;
    return length || dump_fail(reader, "expected a number");
}

bool dump_name_number(DumpReader *reader, uint32_t *number) {
    return dump_number(reader, number) &&
           (*number <= MAX_DUMP_NAME || dump_fail(reader, "this number is too large"));
}

bool dump_span(DumpReader *reader, uint32_t *first, uint32_t *last) {
    return dump_number(reader, first) && dump_expect(reader, "..") && dump_number(reader, last);
}

bool dump_memory(DumpReader *reader, MemoryRange *memory) {
    if (!dump_accept(reader, "memory="))
        return true;
    bool is_read = dump_span(reader, &memory->start, &memory->end);
    memory->end++;
    return is_read;
}

static bool is_at_line_end(DumpReader *reader) {
    if (dump_accept(reader, "#"))
        reader->at += strcspn(reader->at, "\n");
    return !*reader->at || dump_accept(reader, "\n");
}

bool dump_read_lines(DumpReader *reader, bool (*read_line)(void *context), void *context) {
    while (*reader->at) {
        if (is_at_line_end(reader))
            continue;
        if (!read_line(context))
            return false;
        if (!is_at_line_end(reader))
            return dump_fail(reader, "expected the end of the line");
    }
    return true;
}
