# Depths 3 to 8 as records, one load for two rounds.
hash: multiply_add
deferred_constant: false
select_depths: 3
record_levels: 3
address_shortcuts: false
scalar_offload: true
memory_broadcasts: 0
