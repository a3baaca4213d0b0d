slipway_executable(hetzner-bench hetzner.cc USES apply fake_hetzner)
