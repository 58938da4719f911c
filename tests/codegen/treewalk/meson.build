test(
  'generate',
  executable('test_generate', 'test_generate.c', dependencies: random_ir_dep),
  kwargs: c_test,
)
test('gen-and-tune', python, args: files('test_commands.py'), kwargs: cli_test)
