slipway_test(compatibility_test compatibility_test.cc USES sim)

add_executable(keep-formats keep_formats.cc)
target_link_libraries(keep-formats PRIVATE slipway_sim)
