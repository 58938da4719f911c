foreach name : ['mutation']
  test(name, executable(name, name + '.c', dependencies: test_dep), suite: 'explain', kwargs: c_test)
endforeach
foreach name : ['analyze', 'check', 'diagnosis', 'python']
  test(name, python, args: files('test_@0@.py'.format(name)), suite: 'explain', kwargs: cli_test)
endforeach
