job: 'contract indices, height 2, rounds 2, batch 8, slots 12 6 2 2 1, scratch 1536, seed 0, effort 1, shard 1/1, plan {}'
next: 3
unfinished: []
cycles: 25
candidate: 0
effort: 0
