source_helpers = static_library('source_helpers', 'agree.c', 'attempt.c', dependencies: test_dep)

foreach name, sources : {
  'language': ['test_language.c'],
  'source_errors': ['test_errors.c'],
  'random_sources': ['test_random.c', 'loop_draw.c', 'source_draw.c'],
  'retrieval': ['test_retrieval.c', 'host.c'],
  'source_speed': ['test_speed.c'],
}
  program = executable('test_' + name, sources, dependencies: test_dep, link_with: source_helpers)
  test(name, program, kwargs: c_test)
endforeach

test('sources', python, args: files('test_sources.py'), kwargs: cli_test)
