# Depth 2 by select, and vector work split over alu.
hash: multiply_add
deferred_constant: false
select_depths: 3
record_levels: 0
address_shortcuts: false
scalar_offload: true
stagger: 0
memory_broadcasts: 0
