# shellcheck shell=bash
# Backups: their key, and SeaweedFS as their store.

source "$ROOT/tests/lab/lib/servers.sh"

fetch_seaweedfs() {
  micromamba create -q -y --no-deps --always-copy -p "$PWD/prefix" -c conda-forge "seaweedfs=$2"
  mv prefix/bin/weed "$1"
}

seaweedfs() { echo "$(cached seaweedfs "" fetch_seaweedfs 4.18)/weed"; }

# Its user is `tester`, with the secret in SLIPWAY_TEST_S3_KEY.
write_s3_logins() {
  SLIPWAY_TEST_S3_KEY=$(openssl rand -base64 30)
  export SLIPWAY_TEST_S3_KEY
  jq -n '{identities: [{name: "tester", credentials: [{accessKey: "tester", secretKey: env.SLIPWAY_TEST_S3_KEY}],
    actions: ["Admin", "Read", "Write", "List"]}]}' >logins.json
}

# Makes the key where Slipway looks for it, and prints its public half.
backup_recipient() {
  need_packages age
  [[ -f lab-backup.key ]] || age-keygen -o lab-backup.key
  age-keygen -y lab-backup.key
}
