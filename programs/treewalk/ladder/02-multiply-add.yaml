# Affine hash stages as multiply-adds, and depths 0 and 1 by select.
hash: multiply_add
deferred_constant: false
select_depths: 2
record_levels: 0
address_shortcuts: false
scalar_offload: false
stagger: 0
memory_broadcasts: 0
