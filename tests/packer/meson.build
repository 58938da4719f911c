foreach name, sources : {
  'passes': ['test_passes.c'],
  'random_programs': ['test_random.c', 'program_draw.c'],
}
  test(name, executable('test_' + name, sources, dependencies: random_ir_dep), kwargs: c_test)
endforeach

test('pack', python, args: files('test_pack.py'), kwargs: cli_test)
