project('collatz', 'c', 'cython')

python = import('python').find_installation(pure: false)
python.extension_module('collatz', 'collatz.pyx', install: true)
