library_sources += files(
  'affine.c',
  'dead.c',
  'estimate.c',
  'fold.c',
  'forward.c',
  'import.c',
  'lookup.c',
  'lower.c',
  'passes.c',
  'place.c',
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
