# The simulated world runs on one thread.
if(SLIPWAY_SANITIZE STREQUAL thread)
  return()
endif()

add_library(slipway_campaign OBJECT main.cc misfortune.cc remembered.cc site.cc trial.cc verdict.cc wish.cc)
target_compile_options(slipway_campaign PRIVATE ${SLIPWAY_OPTIMISE})
target_link_libraries(slipway_campaign PUBLIC slipway_sim gtest)
if(NOT SLIPWAY_SANITIZE)
  target_link_libraries(slipway_campaign PUBLIC mimalloc)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS remembered.cc)
file(READ remembered.cc source)
string(REGEX MATCHALL "_ZN[A-Za-z0-9_]+" symbols "${source}")
list(TRANSFORM symbols PREPEND -Wl,--wrap=)
target_link_options(slipway_campaign PUBLIC ${symbols})

add_executable(campaign)
target_link_libraries(campaign PRIVATE slipway_campaign)

# CI's 1,000 seeds, in parts that ctest can run beside other tests. A sanitizer makes each several times as slow.
set(seeds 250)
if(SLIPWAY_SANITIZE)
  set(seeds 25)
endif()
foreach(part RANGE 1 4)
  math(EXPR first "(${part} - 1) * ${seeds} + 1")
  add_test(NAME campaign_${part} COMMAND campaign --from ${first} --seeds ${seeds} --jobs 1)
endforeach()

include(planted.cmake)
