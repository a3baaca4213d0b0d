# A build with SLIPWAY_SANITIZE, by clang. Compiling is most of its cost, so there is no debug information, and all but
# the libraries that everything calls go unoptimised and share precompiled headers.

add_compile_options(-fsanitize=${SLIPWAY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
                    "SHELL:-Xclang -fno-pch-timestamp")
# Warnings are for the plain build and for lint.
add_compile_options(-w)
add_link_options(-fsanitize=${SLIPWAY_SANITIZE} -fuse-ld=lld)
if(SLIPWAY_SANITIZE MATCHES fuzzer)
  add_compile_options(-fsanitize-coverage-ignorelist=${CMAKE_CURRENT_LIST_DIR}/uncovered.txt)
endif()

set(product_headers <algorithm> <array> <filesystem> <mutex> <set> <thread>
    base/files.h base/process.h base/text.h doc/codec.h model/desired.h model/observed.h model/protocol.h spec/spec.h)
set(test_headers ${product_headers} <gmock/gmock.h>)
foreach(kind product test)
  list(TRANSFORM ${kind}_headers PREPEND ${PROJECT_SOURCE_DIR}/src/ REGEX "^[a-z]")
  file(CONFIGURE OUTPUT ${kind}_headers.cc CONTENT "")
  add_library(${kind}_headers OBJECT ${PROJECT_BINARY_DIR}/${kind}_headers.cc)
  target_include_directories(${kind}_headers PRIVATE src)
  target_precompile_headers(${kind}_headers PRIVATE ${${kind}_headers})
endforeach()

# Gives those headers to the targets of a folder and of the folders below it.
function(slipway_share_headers folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(FILTER targets EXCLUDE REGEX "^slipway_(base|doc|crypto)$|_headers$")
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type MATCHES "UTILITY|INTERFACE")
      continue()
    endif()
    target_compile_options(${target} PRIVATE -O0)
    if(target MATCHES "_test$")
      target_precompile_headers(${target} REUSE_FROM test_headers)
    else()
      target_precompile_headers(${target} REUSE_FROM product_headers)
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(below ${folders})
    slipway_share_headers(${below})
  endforeach()
endfunction()
cmake_language(DEFER CALL slipway_share_headers ${PROJECT_SOURCE_DIR})
