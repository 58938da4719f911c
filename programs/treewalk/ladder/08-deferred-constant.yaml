# The hash's last constant is xored into the nodes, once.
hash: fused
deferred_constant: true
select_depths: 3
record_levels: 3
address_shortcuts: false
scalar_offload: true
memory_broadcasts: 0
picked_pointers: 0
picked_children: 0
select_broadcasts: 0
scalar_constants: false
constant_search: false
