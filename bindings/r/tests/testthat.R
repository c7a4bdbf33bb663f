# A check may use two cores, and must leave the user's cache alone.
Sys.setenv(OMP_NUM_THREADS = 2, XDG_CACHE_HOME = tempfile("cache"))
library(manychain)
testthat::test_check("manychain")
