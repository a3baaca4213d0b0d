add_test(NAME commands_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/offline.sh $<TARGET_FILE:slipway>)
add_test(NAME other_tools_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/other-tools.sh $<TARGET_FILE:slipway>)
add_test(NAME pki_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pki.sh $<TARGET_FILE:slipway>)
add_test(NAME bundle_commands_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle.sh $<TARGET_FILE:slipway>)
