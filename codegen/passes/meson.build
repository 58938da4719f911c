library_sources += files(
  'affine.c',
  'borrow.c',
  'dead.c',
  'estimate.c',
  'fold.c',
  'forward.c',
  'import.c',
  'lower.c',
  'passes.c',
  'place.c',
  'plan.c',
  'planner.c',
  'ranges.c',
  'repeat.c',
  'selects.c',
  'share.c',
  'stagger.c',
  'trees.c',
  'vectorise.c',
  'xor.c',
)

subdir('flow')
subdir('lookups')
