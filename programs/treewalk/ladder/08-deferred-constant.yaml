# The hash's last constant is xored into the nodes, once.
hash: fused
deferred_constant: true
select_depths: 3
record_levels: 3
address_shortcuts: false
scalar_offload: true
memory_broadcasts: 0
