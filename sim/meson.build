library_sources += files('decode.c', 'fetch.c', 'log.c', 'run.c', 'step.c')

# A packed kernel is thousands of slots in no short pattern. That overwhelms a processor's predictor
# of indirect jumps, but not that of conditional ones, so the loop's switch must use those.
loop = static_library(
  'vliw-loop',
  'sim.c',
  c_args: cc.get_supported_arguments('-fno-jump-tables'),
  include_directories: root_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
library_deps += declare_dependency(link_with: loop)

subdir('analysis')
