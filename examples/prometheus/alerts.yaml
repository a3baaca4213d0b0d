# Prometheus rules for a cluster that Slipway runs. Scrape etcd.metricsPort and pki.metricsPort.
# With several clusters in one Prometheus, aggregate the backup rules by the label that tells them apart.
groups:
  - name: slipway
    rules:
      - alert: EtcdNearItsQuota
        expr: etcd_mvcc_db_total_size_in_bytes / etcd_server_quota_backend_bytes > 0.8
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: etcd will soon take no writes. Run `slipway etcd recover-space`, or raise etcd.quotaBackendBytes.
      - alert: SlipwayBackupOverdue
        expr: time() - max(slipway_backup_last_success_timestamp_seconds) > 2 * max(slipway_backup_interval_seconds > 0)
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: Two scheduled backups have been missed. `slipway status` says why.
      - alert: SlipwayNoBackupOffHosts
        expr: time() - max(slipway_backup_off_hosts_timestamp_seconds) > 2 * max(slipway_backup_interval_seconds > 0)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No recent backup would outlive the hosts. Check backup.s3.
      # The next two suit the default lifetime of a week.
      - alert: SlipwayRenewalFailing
        expr: time() - slipway_renewal_last_success_timestamp_seconds > 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: No signer has answered this host for a day. See `slipway logs HOST slipway-renewer`.
      - alert: SlipwayCertificateExpiring
        expr: min by (instance) (slipway_certificate_expiry_timestamp_seconds) - time() < 2 * 86400
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: A certificate of this host ends within two days. Run `slipway apply`.
