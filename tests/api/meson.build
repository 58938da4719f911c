test(
  'api',
  executable('test_api', 'test_api.c', dependencies: [test_dep, libvliw_dep]),
  kwargs: c_test,
)
# The first release's example must still build. The test of the installation runs it.
executable('released-tour', '0.1.0/tour.c', dependencies: libvliw_dep)

if is_plain_build
  test('advice', python, args: files('test_advice.py'), suite: 'plain', kwargs: cli_test)
endif
test('analyze', python, args: files('test_analyze.py'), kwargs: cli_test)
test('check', python, args: files('test_check.py'), kwargs: cli_test)
foreach name : ['claims', 'grade', 'prove', 'saving']
  test(name, python, args: files('test_@0@.py'.format(name)), kwargs: cli_test)
endforeach

# It has the library's own objects, so that the linker can make any of their allocations fail.
test(
  'out-of-memory',
  executable(
    'test_out_of_memory',
    'test_out_of_memory.c',
    objects: libvliw.extract_all_objects(recursive: false),
    link_args: ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free'],
    dependencies: test_dep,
  ),
  kwargs: c_test,
)

subdir('python')
subdir('takehome')
