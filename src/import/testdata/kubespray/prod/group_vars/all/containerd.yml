containerd_registries_mirrors:
  - prefix: docker.io
    mirrors:
      - host: https://mirror.example.com
        capabilities: [pull, resolve]
        skip_verify: no
        header:
          Authorization: Basic hunter2-header
containerd_registry_auth:
  - registry: mirror.example.com
    username: puller
    password: hunter2-registry
