proof_helpers = static_library('proof_helpers', 'audit.c', dependencies: test_dep)

foreach name, sources : {
  'proof_rules': ['test_rules.c', 'formula.c'],
  'proof_needles': ['test_needles.c'],
  'proof_faults': ['test_faults.c'],
  'proof_random': ['test_random.c', 'pair_draw.c', '../../language/source_draw.c'],
}
  program = executable('test_' + name, sources, dependencies: test_dep, link_with: proof_helpers)
  test(name, program, kwargs: c_test)
endforeach

if is_plain_build
  test('proof-kernels', python, args: files('test_kernels.py'), suite: 'plain', kwargs: cli_test)
endif
