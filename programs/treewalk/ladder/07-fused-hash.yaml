# Hash stages 2 and 3 in three operations.
hash: fused
deferred_constant: false
select_depths: 3
record_levels: 3
address_shortcuts: false
scalar_offload: true
memory_broadcasts: 0
