add_executable(hcl-as-json main.cc)
target_link_libraries(hcl-as-json PRIVATE slipway_import)
set_target_properties(hcl-as-json PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
