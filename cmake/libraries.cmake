# One library per folder of src/, with its tests beside it.

set(SLIPWAY_OPTIMISE -O1)

# slipway_test(NAME SOURCES... USES libraries): a GoogleTest executable that ctest runs.
function(slipway_test name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  list(TRANSFORM ARG_USES PREPEND slipway_)
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${ARG_USES} rapidcheck gmock gtest gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # Property tests are seeded, so that a failure repeats.
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# slipway_library(FOLDER [USES folders] [LINKS system libraries]): slipway_FOLDER and FOLDER_test.
function(slipway_library folder)
  cmake_parse_arguments(ARG "" "" "USES;LINKS" ${ARGN})
  list(TRANSFORM ARG_USES PREPEND slipway_)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.cc)
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  if(NOT sources)
    add_library(slipway_${folder} INTERFACE)
    target_link_libraries(slipway_${folder} INTERFACE ${ARG_USES})
    return()
  endif()
  add_library(slipway_${folder} STATIC ${sources})
  target_compile_options(slipway_${folder} PRIVATE ${SLIPWAY_OPTIMISE})
  target_include_directories(slipway_${folder} PUBLIC src)
  target_link_libraries(slipway_${folder} PUBLIC ${ARG_USES} ${ARG_LINKS})
  if(tests)
    slipway_test(${folder}_test ${tests} USES ${folder})
  endif()
endfunction()

# slipway_executable(NAME SOURCES... USES folders): runs on any Linux host, so it is static.
function(slipway_executable name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  list(TRANSFORM ARG_USES PREPEND slipway_)
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_compile_options(${name} PRIVATE ${SLIPWAY_OPTIMISE})
  target_link_libraries(${name} PRIVATE ${ARG_USES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(NOT SLIPWAY_SANITIZE)
    target_link_options(${name} PRIVATE -static-pie -s -Wl,--gc-sections -Wl,-z,relro,-z,now)
    # These load the host's modules into a static program, which can crash it. Wrapped, any use fails to link.
    foreach(symbol getpwnam getpwnam_r getpwuid getpwuid_r getgrnam getgrnam_r getgrgid getgrgid_r getservbyname)
      target_link_options(${name} PRIVATE -Wl,--wrap=${symbol})
    endforeach()
  endif()
endfunction()
