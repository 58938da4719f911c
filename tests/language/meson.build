foreach name, sources : {
  'language': ['test_language.c'],
  'source_errors': ['test_errors.c'],
  'random_sources': ['test_random.c', 'source_draw.c'],
  'retrieval': ['test_retrieval.c', 'host.c', 'attempt.c'],
}
  test(name, executable('test_' + name, sources + 'agree.c', dependencies: test_dep), kwargs: c_test)
endforeach
