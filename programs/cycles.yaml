# The cycle counts that the tests guard, and that the docs quote. After an improvement, run
# `vliw check programs/cycles.yaml --update`.

# The best kernels.
- {name: best-values, program: treewalk/values.vasm, contract: values, wide: true, cycles: 860}
- {name: best-indices, program: treewalk/indices.vasm, contract: indices, wide: true, cycles: 872}
- {name: best-exact, program: treewalk/exact.vasm, contract: exact, wide: true, cycles: 872}

# What gen makes from cold.
- {name: gen-values, plan: {}, contract: values, cycles: 861}
- {name: gen-indices, plan: {}, contract: indices, cycles: 873}
- {name: gen-exact, plan: {}, contract: exact, cycles: 873}

# The ladder.
- {name: 01-vectors, plan: treewalk/ladder/01-vectors.yaml, contract: indices, effort: 10, cycles: 1837}
- {name: 02-multiply-add, plan: treewalk/ladder/02-multiply-add.yaml, contract: indices, effort: 10, cycles: 1587}
- {name: 03-offload, plan: treewalk/ladder/03-offload.yaml, contract: indices, effort: 10, cycles: 1363}
- {name: 04-stagger, plan: treewalk/ladder/04-stagger.yaml, contract: indices, effort: 10, cycles: 1337}
- {name: 05-depth-3, plan: treewalk/ladder/05-depth-3.yaml, contract: indices, effort: 10, cycles: 1103}
- {name: 06-records, plan: treewalk/ladder/06-records.yaml, contract: indices, effort: 10, cycles: 1011}
- {name: 07-fused-hash, plan: treewalk/ladder/07-fused-hash.yaml, contract: indices, effort: 10, cycles: 947}
- {name: 08-deferred-constant, plan: treewalk/ladder/08-deferred-constant.yaml, contract: indices, effort: 10, cycles: 893}
- {name: 09-shortcuts, plan: treewalk/ladder/09-shortcuts.yaml, contract: indices, effort: 10, cycles: 877}

# Other shapes and machines.
- {name: one-walker, plan: {}, batch: 1, effort: 2, cycles: 183}
- {name: odd-batch, plan: {}, batch: 100, effort: 2, cycles: 378}
- {name: large-batch, plan: {}, batch: 2560, effort: 2, cycles: 8742}
- {name: root-only, plan: {}, height: 0, effort: 2, cycles: 761}
- {name: shallow, plan: {}, height: 4, rounds: 30, contract: values, effort: 2, cycles: 1544}
- {name: deep, plan: {}, height: 20, rounds: 21, batch: 128, contract: values, effort: 2, cycles: 962}
- {name: long, plan: {}, height: 8, rounds: 100, batch: 128, contract: values, effort: 2, cycles: 2626}
- {name: wide-machine, plan: {}, machine: {slots: {alu: 16, valu: 12, load: 4, flow: 2}}, contract: values, effort: 2, cycles: 468}
- {name: one-load, plan: {}, machine: {slots: {load: 1}}, contract: values, effort: 2, cycles: 1184}
- {name: small-scratch, plan: {}, machine: {scratch_words: 512}, contract: values, effort: 2, cycles: 1054}

# The tree walk as a source.
- {name: walk-source, program: treewalk/walk.vk, contract: exact, cycles: 896}

# The retrieval kernels. After a change here or below, tools/measure rewrites the manual's tables.
- {name: score-two-pass, program: retrieval/score.vk, define: {step: 1, sum_in_memory: 0}, contract: exact, seed: 1, runs: 1, cycles: 1050}
- {name: score-fused, program: retrieval/score.vk, define: {step: 2, sum_in_memory: 0}, contract: exact, seed: 1, runs: 1, cycles: 536}
- {name: score-wide-memory, program: retrieval/score.vk, define: {step: 3, sum_in_memory: 1}, contract: exact, seed: 1, runs: 1, cycles: 664}
- {name: score-wide, program: retrieval/score.vk, define: {step: 3, sum_in_memory: 0}, contract: exact, seed: 1, runs: 1, cycles: 536}
- {name: score-packed-memory, program: retrieval/score.vk, define: {step: 4, sum_in_memory: 1}, contract: exact, seed: 1, runs: 1, cycles: 407}
- {name: score-packed, program: retrieval/score.vk, define: {step: 4, sum_in_memory: 0}, contract: exact, seed: 1, runs: 1, cycles: 282}
- {name: filter-1, program: retrieval/filter.vk, define: {hashes: 1}, contract: exact, seed: 1, runs: 1, cycles: 558}
- {name: filter-2, program: retrieval/filter.vk, define: {hashes: 2}, contract: exact, seed: 1, runs: 1, cycles: 777}
- {name: filter-3, program: retrieval/filter.vk, define: {hashes: 3}, contract: exact, seed: 1, runs: 1, cycles: 1007}
- {name: topk-random-1024-2, program: retrieval/topk.vk, define: {candidates: 1024, m: 2, order: 0}, contract: exact, seed: 1, runs: 1, cycles: 1983}
- {name: topk-random-4096-2, program: retrieval/topk.vk, define: {candidates: 4096, m: 2, order: 0}, contract: exact, seed: 1, runs: 1, cycles: 4689}
- {name: topk-random-4096-3, program: retrieval/topk.vk, define: {candidates: 4096, m: 3, order: 0}, contract: exact, seed: 1, runs: 1, cycles: 5033}
- {name: topk-ascending-1024-2, program: retrieval/topk.vk, define: {candidates: 1024, m: 2, order: 1}, contract: exact, seed: 1, runs: 1, cycles: 5259}
- {name: topk-ascending-4096-2, program: retrieval/topk.vk, define: {candidates: 4096, m: 2, order: 1}, contract: exact, seed: 1, runs: 1, cycles: 21387}
- {name: topk-ascending-4096-3, program: retrieval/topk.vk, define: {candidates: 4096, m: 3, order: 1}, contract: exact, seed: 1, runs: 1, cycles: 20740}
- {name: topk-constant-1024-2, program: retrieval/topk.vk, define: {candidates: 1024, m: 2, order: 2}, contract: exact, seed: 1, runs: 1, cycles: 314}
- {name: topk-constant-4096-2, program: retrieval/topk.vk, define: {candidates: 4096, m: 2, order: 2}, contract: exact, seed: 1, runs: 1, cycles: 674}
- {name: topk-constant-4096-3, program: retrieval/topk.vk, define: {candidates: 4096, m: 3, order: 2}, contract: exact, seed: 1, runs: 1, cycles: 746}
- {name: shard, program: retrieval/shard.vk, contract: exact, seed: 1, runs: 1, cycles: 520}
- {name: merge, program: retrieval/merge.vk, contract: exact, seed: 1, runs: 1, cycles: 588}
- {name: funnel, program: retrieval/funnel.vk, contract: exact, seed: 1, runs: 1, cycles: 1441}
- {name: simhash-0, program: retrieval/simhash.vk, machine: {fetch: {block_bytes: 64, slot_bytes: 4, offset: 0}}, contract: exact, seed: 1, runs: 1, cycles: 1037}

# Kernels as they are naturally written. Each source states its floor.
- {name: centre, program: kernels/centre.vk, contract: exact, seed: 1, runs: 1, cycles: 368}
- {name: chacha, program: kernels/chacha.vk, contract: exact, seed: 1, runs: 1, cycles: 681}
- {name: fir, program: kernels/fir.vk, contract: exact, seed: 1, runs: 1, cycles: 168}
- {name: heat, program: kernels/heat.vk, contract: exact, seed: 1, runs: 1, cycles: 645}
- {name: match, program: kernels/match.vk, contract: exact, seed: 1, runs: 1, cycles: 1560}
- {name: mix, program: kernels/mix.vk, contract: exact, seed: 1, runs: 1, cycles: 1473}
- {name: nearest, program: kernels/nearest.vk, contract: exact, seed: 1, runs: 1, cycles: 899}
- {name: product, program: kernels/product.vk, contract: exact, seed: 1, runs: 1, cycles: 1313}
- {name: scale, program: kernels/scale.vk, contract: exact, seed: 1, runs: 1, cycles: 280}
- {name: sha256, program: kernels/sha256.vk, contract: exact, seed: 1, runs: 1, cycles: 1433}
- {name: sparse, program: kernels/sparse.vk, contract: exact, seed: 1, runs: 1, cycles: 1996}
- {name: tea, program: kernels/tea.vk, contract: exact, seed: 1, runs: 1, cycles: 4053}
- {name: unique, program: kernels/unique.vk, contract: exact, seed: 1, runs: 1, cycles: 1036}
- {name: xorshift, program: kernels/xorshift.vk, contract: exact, seed: 1, runs: 1, cycles: 530}
