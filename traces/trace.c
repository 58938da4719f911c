#include "traces/trace.h"

Producers values_producers(const Recording *recording, const ValueId *values, uint32_t count) {
    Producers producers = {.count = 0};
    for (uint32_t i = 0; i < count; i++) {
        EventId producer = recording->values.items[values[i]].producer;
        uint32_t unseen = producers.count;
        while (unseen && producers.items[unseen - 1] != producer)
            unseen--;
        if (!unseen && producer != NO_EVENT)
            producers.items[producers.count++] = producer;
    }
    return producers;
}

Producers trace_producers(const Trace *trace, EventId event) {
    const Recording *recording = trace->recording;
    const Event *reader = &recording->events.items[event];
    return values_producers(recording, event_reads(recording, reader), reader->read_count);
}
