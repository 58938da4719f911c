foreach name, sources : {
  'passes': ['test_passes.c'],
  'lowering': ['test_lowering.c'],
  'pass_cases': ['test_cases.c'],
  'random_programs': ['test_random.c', 'program_draw.c'],
}
  test(name, executable('test_' + name, sources, dependencies: random_ir_dep), kwargs: c_test)
endforeach

test_verifier = executable(
  'test_verifier',
  'test_verifier.c',
  link_args: '-Wl,--wrap=remove_dead_code',
  dependencies: test_dep,
  build_by_default: verifies_passes,
)
if verifies_passes
  test('verifier', test_verifier, kwargs: c_test)
endif

test('loops', python, args: files('test_loops.py'), kwargs: cli_test)

if not is_plain_build
  test('descents', python, args: [files('test_descents.py'), 'Descents'], kwargs: cli_test)
else
  test('descents', python, args: files('test_descents.py'), suite: 'plain', kwargs: cli_test)
  test(
    'choices',
    python,
    args: [files('../../../tools/measure'), vliw, '--choices', 'scale', 'xorshift'],
    suite: 'plain',
    kwargs: cli_test,
  )
  test('pack', python, args: files('test_pack.py'), suite: 'plain', kwargs: cli_test)
  test('pack-results', python, args: files('test_results.py'), suite: 'plain', kwargs: cli_test)
endif
