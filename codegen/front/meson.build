subdir('lift')
subdir('source')
subdir('treewalk')
