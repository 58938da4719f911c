subdir('backend')
subdir('passes')
subdir('treewalk')
