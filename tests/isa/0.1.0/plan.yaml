# 25 cycles, correct under contract indices (height 2, rounds 2, batch 8; bound 10)
# bounds in cycles: arithmetic 6.2, alu 0.2, valu 1.7, load 1.5, store 1.0, flow 10.0
# lookups by depth: select select
hash: fused
deferred_constant: true
select_depths: 2
record_levels: 0
deepest_records_in: values
other_records_in: tree
address_shortcuts: false
paired_broadcasts: false
scattered_records: 0
early_records: 0
flow_relief: 3
scalar_offload: true
groups_in_flight: 1
stagger: 180
immediates: 19
load_immediates: 4
memory_broadcasts: 0
