# Addresses with fewer selects, and broadcasts through memory.
hash: fused
deferred_constant: true
select_depths: 3
record_levels: 3
address_shortcuts: true
immediates: 20
load_immediates: 20
memory_broadcasts: 12
scalar_offload: true
picked_pointers: 0
picked_children: 0
select_broadcasts: 0
scalar_constants: false
constant_search: false
