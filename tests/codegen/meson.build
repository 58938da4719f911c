random_ir_dep = declare_dependency(
  link_with: static_library('random-ir', 'random_ir.c', dependencies: test_dep),
  dependencies: test_dep,
)

foreach name : ['backend', 'check', 'generate']
  test(
    'codegen-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: random_ir_dep),
    kwargs: c_test,
  )
endforeach

test('gen-and-tune', python, args: files('test_commands.py'), kwargs: cli_test)
