foreach name, sources : {
  'output': ['test_output.c'],
  'sim': ['test_sim.c', 'model.c', 'model_draw.c'],
  'walk': ['test_walk.c'],
}
  test(name, executable('test_' + name, sources, dependencies: test_dep), kwargs: c_test)
endforeach

foreach name : ['conformance', 'files', 'score']
  test(name, python, args: files('test_@0@.py'.format(name)), kwargs: cli_test)
endforeach
