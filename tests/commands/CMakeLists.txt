add_test(NAME commands_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/offline.sh $<TARGET_FILE:slipway>)
