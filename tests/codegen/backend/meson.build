random_ir_dep = declare_dependency(
  link_with: static_library('random-ir', 'random_ir.c', dependencies: test_dep),
  dependencies: test_dep,
)

test(
  'backend',
  executable('test_backend', 'test_backend.c', dependencies: random_ir_dep),
  kwargs: c_test,
)
test(
  'backend-check',
  executable('test_check', 'test_check.c', dependencies: random_ir_dep),
  kwargs: c_test,
)
test(
  'backend-methods',
  executable('test_methods', 'test_methods.c', dependencies: random_ir_dep),
  kwargs: c_test,
)
test(
  'backend-scratch',
  executable('test_scratch', 'test_scratch.c', dependencies: random_ir_dep),
  kwargs: c_test,
)
