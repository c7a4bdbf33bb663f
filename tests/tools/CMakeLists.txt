# The files that manychain writes, opened by their real readers. scripts/setup --readers installs those.
foreach(step posterior_and_coda loo r_package arviz browser)
  add_test(NAME Readers.${step} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${step})
  set_tests_properties(Readers.${step} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "SOURCE=${PROJECT_SOURCE_DIR};BUILD=${PROJECT_BINARY_DIR};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endforeach()
