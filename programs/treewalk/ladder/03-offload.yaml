# Depth 2 by select, and vector work split over alu.
hash: multiply_add
deferred_constant: false
select_depths: 3
record_levels: 0
address_shortcuts: false
scalar_offload: true
groups_in_flight: 22
stagger: 0
memory_broadcasts: 0
picked_pointers: 0
picked_children: 0
select_broadcasts: 0
scalar_constants: false
constant_search: false
