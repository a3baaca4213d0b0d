cmake_minimum_required(VERSION 3.25)
project(slipway VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(SLIPWAY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let every checkout and build folder share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
  if(SLIPWAY_SANITIZE)
    # Without this ccache keeps nothing that uses a precompiled header.
    list(INSERT CMAKE_CXX_COMPILER_LAUNCHER 1 CCACHE_SLOPPINESS=pch_defines,time_macros)
  endif()
endif()

# Aggregates leave members at their defaults on purpose, so that one warning of -Wextra is off.
add_compile_options(-Wall -Wextra -Wshadow=local -Wno-missing-field-initializers -Werror
                    -fPIE -fstack-protector-strong -ffunction-sections -fdata-sections)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
if(SLIPWAY_SANITIZE)
  include(cmake/sanitize.cmake)
endif()

enable_testing()
include(cmake/libraries.cmake)

slipway_library(base)
slipway_library(doc USES base LINKS yaml expat)
slipway_library(crypto USES base LINKS crypto sodium)
slipway_library(net USES crypto LINKS ssl crypto)
slipway_library(model USES doc crypto)
slipway_library(spec USES model)
slipway_library(render USES spec)
slipway_library(plan USES render)
slipway_library(clients USES model net LINKS archive z)
slipway_library(lab USES doc net)
slipway_library(login USES doc net)
slipway_library(backup USES clients)
slipway_library(machines USES lab clients spec)
slipway_library(bundle USES backup render)
slipway_library(observe USES machines plan)
slipway_library(rollout USES clients plan)
slipway_library(apply USES observe rollout backup)
slipway_library(controllers USES model net)
slipway_library(node USES apply bundle controllers)
slipway_library(import USES render)
slipway_library(cli USES apply bundle import login node)

slipway_executable(slipway src/cli/main.cc USES cli)
# Packaging reads from it which libraries are inside.
target_link_options(slipway PRIVATE -Wl,-Map=slipway.map)
set_source_files_properties(src/clients/own_agent.cc PROPERTIES
                            COMPILE_DEFINITIONS SLIPWAY_VERSION="${PROJECT_VERSION}")

# All that hosts store and say passes through these, and the parser is twice as fast when it is inlined.
set_source_files_properties(src/doc/json.cc src/doc/value.cc PROPERTIES COMPILE_OPTIONS -O2)

add_subdirectory(tests)
