etcd_deployment_type: host
etcd_quota_backend_bytes: "8589934592"
etcd_compaction_retention: "4"
etcd_metrics_port: 2381
etcd_extra_vars:
  ETCD_MAX_TXN_OPS: 256
  GOMAXPROCS: 4
