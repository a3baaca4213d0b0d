# Bugs that the campaign must catch. Each is an edit to a copy of one source file, which is linked ahead of the real
# one, so the product needs no hook for it.

add_custom_target(planted-bugs)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/planted/list "")

# plant(NAME FILE RIGHT WRONG BREACH): the campaign must report a breach whose text matches BREACH.
function(plant name file right wrong breach)
  set(original ${PROJECT_SOURCE_DIR}/${file})
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/planted/${name}.cc)
  file(CONFIGURE OUTPUT ${copy}.right CONTENT "${right}" @ONLY)
  file(CONFIGURE OUTPUT ${copy}.wrong CONTENT "${wrong}" @ONLY)
  add_custom_command(OUTPUT ${copy} DEPENDS ${original} ${copy}.right ${copy}.wrong
                     COMMAND ${CMAKE_COMMAND} -DORIGINAL=${original} -DCOPY=${copy} -P ${CMAKE_CURRENT_SOURCE_DIR}/edit.cmake)
  add_executable(planted-${name} EXCLUDE_FROM_ALL ${copy})
  target_compile_options(planted-${name} PRIVATE ${SLIPWAY_OPTIMISE} -Wno-unused)
  target_link_libraries(planted-${name} PRIVATE slipway_campaign)
  add_dependencies(planted-bugs planted-${name})
  file(APPEND ${CMAKE_CURRENT_BINARY_DIR}/planted/list "${name} ${breach}\n")
endfunction()

plant(unreachable-is-empty src/observe/observe.cc
      "host.problem = inspected.error().message;" "host.presence = Presence::kPresent;"
      "was not cleaned")
plant(quorum-is-assumed src/apply/etcd.cc
      "Status OthersFormQuorum(Run& run, const std::string& host, const Context& context) {"
      "Status OthersFormQuorum(Run& run, const std::string& host, const Context& context) { return {};"
      "the rest are no quorum")
plant(etcd-is-founded-again src/plan/etcd.cc
      "return founder && never_ran ? Standing::kFounder : Standing::kOutsider;"
      "return Contains(draft.plan.record.etcd_founders, host.name) ? Standing::kFounder : Standing::kOutsider;"
      "founded a second time|already been bootstrapped")
plant(keys-are-made-anew src/node/pki/identity.cc
      "if (key.ok() && (!algorithm || key->public_key().algorithm() == algorithm)) return key;" ""
      "key was replaced")
plant(cleaning-takes-too-much src/node/reset.cc
      "Remove(std::string(model::kInstallFolder))" "Remove(\"/opt\")"
      "is not ours")
plant(restart-is-forgotten src/node/reconciler.cc
      "stored_.restart_owed = starts;" ""
      "runs with an old")
