check = dependency('check', required: get_option('tests'))
python = find_program('python3', required: get_option('tests'))
if not check.found() or not python.found()
  subdir_done()
endif

# A Check program:      test(NAME, executable(NAME, FILE, dependencies: test_dep), kwargs: c_test)
# A command-line test:  test(NAME, python, args: files(FILE), kwargs: cli_test)
test_dep = declare_dependency(
  link_with: static_library(
    'suite',
    'suite.c',
    c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    dependencies: [core_dep, check],
  ),
  compile_args: cc.get_supported_arguments('-Wno-gnu-zero-variadic-macro-arguments'),
  dependencies: [core_dep, check],
)
test_env = environment(
  {
    'VLIW': vliw.full_path(),
    'VLIW_BUILD': meson.project_build_root(),
    'PYTHONPATH': meson.current_source_dir(),
    'PYTHONDONTWRITEBYTECODE': '1',
    # A sanitizer's finding must not pass for the status of a wrong program. A small quarantine
    # spares page faults.
    'ASAN_OPTIONS': 'exitcode=99:quarantine_size_mb=32',
    'TSAN_OPTIONS': 'exitcode=99',
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1:exitcode=99',
  },
)
c_test = {'env': test_env, 'timeout': 600}
cli_test = c_test + {'depends': vliw}

# The suite 'plain' is too slow for a sanitizer, or cannot run under one.
is_plain_build = get_option('b_sanitize') == 'none'

foreach folder : [
  'support',
  'isa',
  'language',
  'sim',
  'judge',
  'codegen',
  'traces',
  'api',
  'tools',
  'fuzz',
  'docs',
]
  subdir(folder)
endforeach
