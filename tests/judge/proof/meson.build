proof_helpers = static_library('proof_helpers', 'audit.c', 'pair_draw.c', dependencies: test_dep)

foreach name, sources : {
  'proof_random': ['test_random.c', '../../language/source_draw.c'],
}
  program = executable('test_' + name, sources, dependencies: test_dep, link_with: proof_helpers)
  test(name, program, kwargs: c_test)
endforeach
