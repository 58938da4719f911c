library_sources += files(
  'align.c',
  'branches.c',
  'cfg.c',
  'flow.c',
  'hoist.c',
  'link.c',
  'liveness.c',
  'loops.c',
  'optimise.c',
  'schedule.c',
  'unroll.c',
  'variables.c',
)
