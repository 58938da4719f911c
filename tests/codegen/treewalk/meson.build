test(
  'generate',
  executable('test_generate', 'test_generate.c', dependencies: random_ir_dep),
  kwargs: c_test,
)
test('gen-and-tune', python, args: files('test_commands.py'), kwargs: cli_test)
if is_plain_build
  test('stored-kernels', python, args: files('test_stored.py'), suite: 'plain', kwargs: cli_test)
  test(
    'generate-at-scale',
    executable('test_scale', 'test_scale.c', dependencies: test_dep),
    suite: 'plain',
    kwargs: c_test,
  )
endif
