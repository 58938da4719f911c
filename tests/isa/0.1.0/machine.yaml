# The default machine, with a front end that delivers one aligned block of 16 slots a cycle.
fetch: {block_bytes: 64, slot_bytes: 4}
