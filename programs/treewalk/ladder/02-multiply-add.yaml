# Affine hash stages as multiply-adds, and depth 1 by select.
hash: multiply_add
deferred_constant: false
select_depths: 2
record_levels: 0
address_shortcuts: false
scalar_offload: false
stagger: 0
memory_broadcasts: 0
picked_pointers: 0
picked_children: 0
select_broadcasts: 0
scalar_constants: false
constant_search: false
