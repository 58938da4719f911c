test(
  'passes-random',
  executable('test_random', 'test_random.c', 'program_draw.c', dependencies: random_ir_dep),
  kwargs: c_test,
)
