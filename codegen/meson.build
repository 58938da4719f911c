subdir('backend')
subdir('front')
subdir('ir')
subdir('passes')
