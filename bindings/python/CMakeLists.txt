# The extension module. scikit-build-core adds the Python files, as pyproject.toml says.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
                    extension/module.cpp extension/request.cpp extension/result.cpp)
set_target_properties(_core PROPERTIES UNITY_BUILD ON)
target_compile_options(_core PRIVATE ${manychain_warnings})
target_link_libraries(_core PRIVATE manychain_bindings)
# Other extensions in the process may bring their own fmt, Eigen or CUDA runtime.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _core LIBRARY DESTINATION manychain)
