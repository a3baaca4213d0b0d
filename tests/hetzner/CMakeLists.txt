add_library(
  slipway_fake_hetzner STATIC
  actions.cc addresses.cc balancer_traffic.cc balancers.cc catalogue.cc driver.cc firewalls.cc hardware.cc
  hetzner.cc labels.cc listing.cc networks.cc openapi.cc placement_groups.cc project.cc refusal.cc request.cc
  router.cc schema.cc server.cc server_actions.cc servers.cc ssh_keys.cc views.cc volumes.cc)
target_compile_options(slipway_fake_hetzner PRIVATE ${SLIPWAY_OPTIMISE})
target_include_directories(slipway_fake_hetzner PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(slipway_fake_hetzner PUBLIC slipway_base slipway_doc slipway_net)

slipway_executable(fake-hetzner main.cc USES fake_hetzner)
slipway_test(hetzner_test hetzner_test.cc limits_test.cc serving_test.cc USES fake_hetzner)
