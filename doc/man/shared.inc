[section {SHARED OPTIONS}]
See ibscope(1) for [option [vset shared]] [option {-h --help -V --version}].
