add_library(
  slipway_fuzz STATIC
  agent.cc backup.cc bundle.cc cluster_file.cc configs.cc env.cc files.cc hcl.cc importing.cc ini.cc kept_host.cc
  signer.cc tar.cc target.cc texts.cc tree_mutation.cc ../sim/disk.cc)
target_include_directories(slipway_fuzz PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(slipway_fuzz PUBLIC slipway_import slipway_login slipway_node)
slipway_test(fuzz_test fuzz_test.cc USES fuzz)

# Without libFuzzer it cannot be linked, but is still compiled and linted.
if(SLIPWAY_SANITIZE MATCHES fuzzer)
  add_executable(fuzz main.cc)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz OBJECT main.cc)
endif()
target_link_libraries(fuzz PRIVATE slipway_fuzz)
