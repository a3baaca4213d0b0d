add_library(slipway_sim STATIC cloud.cc cluster_file.cc disk.cc etcd.cc helm.cc host_system.cc invariants.cc kubeadm.cc
                               kubernetes.cc operator.cc world.cc)
target_compile_options(slipway_sim PRIVATE ${SLIPWAY_OPTIMISE})
target_include_directories(slipway_sim PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(slipway_sim PUBLIC slipway_apply slipway_node slipway_fake_hetzner)

# The simulated world runs on one thread.
if(SLIPWAY_SANITIZE STREQUAL thread)
  return()
endif()

slipway_test(sim_test change_test.cc creation_test.cc interruption_test.cc repair_test.cc
             scaling_test.cc settings_test.cc access_test.cc renewal_test.cc rotation_test.cc
             upgrade_test.cc upkeep_test.cc recovery_test.cc cloud_creation_test.cc cloud_change_test.cc
             boot_test.cc addons_test.cc projects_test.cc adoption_test.cc SHARDS 4 USES sim)
