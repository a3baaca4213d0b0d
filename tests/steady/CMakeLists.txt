add_library(slipway_steady STATIC judge.cc ledger.cc traffic.cc)
target_compile_options(slipway_steady PRIVATE ${SLIPWAY_OPTIMISE})
target_include_directories(slipway_steady PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(slipway_steady PUBLIC slipway_net slipway_doc)

slipway_executable(steady-client main.cc USES steady)
slipway_test(steady_test steady_test.cc USES steady)
add_dependencies(steady_test steady-client)
target_compile_definitions(steady_test PRIVATE STEADY_CLIENT="$<TARGET_FILE:steady-client>")
