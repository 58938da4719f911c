test(
  'sim',
  executable('test_sim', 'test_sim.c', 'model.c', 'model_draw.c', dependencies: test_dep),
  kwargs: c_test,
)
test('conformance', python, args: files('test_conformance.py'), kwargs: cli_test)
