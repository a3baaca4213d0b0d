add_library(slipway_campaign OBJECT main.cc misfortune.cc site.cc trial.cc verdict.cc wish.cc)
target_compile_options(slipway_campaign PRIVATE ${SLIPWAY_OPTIMISE})
target_link_libraries(slipway_campaign PUBLIC slipway_sim gtest)

add_executable(campaign)
target_link_libraries(campaign PRIVATE slipway_campaign)
