#include "traces/trace.h"

Producers trace_producers(const Trace *trace, EventId event) {
    const Recording *recording = trace->recording;
    const Event *reader = &recording->events.items[event];
    Producers producers = {.count = 0};
    for (uint32_t i = 0; i < reader->read_count; i++) {
        EventId producer = recording->values.items[event_reads(recording, reader)[i]].producer;
        uint32_t unseen = producers.count;
        while (unseen && producers.items[unseen - 1] != producer)
            unseen--;
        if (!unseen && producer != NO_EVENT)
            producers.items[producers.count++] = producer;
    }
    return producers;
}
