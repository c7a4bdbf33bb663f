target_sources(manychain PRIVATE
  text/lexer.cpp text/source.cpp
  bugs/parser.cpp
  data/arrays.cpp data/r_dump.cpp
  ir/algebra.cpp ir/fold_data.cpp ir/logarithms.cpp ir/slope.cpp ir/terms.cpp ir/value.cpp
  catalog/distributions.cpp catalog/functions.cpp catalog/law.cpp
)

add_subdirectory(backend)
