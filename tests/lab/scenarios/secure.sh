# shellcheck shell=bash
# The defaults are the secure ones.

shared_cluster

# code_from HOST URL [CURL_OPTION...]: the HTTP status, or 000 if TLS is refused.
code_from() { on "$1" "curl -sk -m 20 -o /dev/null -w '%{http_code}' ${*:3} $2 || true"; }
as_leaf() { echo "--cert /etc/slipway/pki/leaf/$1.crt --key /etc/slipway/pki/leaf/$1.key"; }
api=https://127.0.0.1:7445

step "no anonymous access beyond the health paths"
expect_equal /readyz "$(code_from workers-1 $api/readyz)" 200
expect_equal /version "$(code_from workers-1 $api/version)" 401
expect_equal /api "$(code_from workers-1 $api/api/v1/namespaces)" 401
expect_equal "the kubelet" "$(code_from workers-1 https://127.0.0.1:10250/pods)" 401

step "a kubelet has the rights of its own node only"
kubelet=$(as_leaf kubelet-client)
label="-X PATCH -H Content-Type:application/merge-patch+json -d '{\"metadata\":{\"annotations\":{\"test\":\"1\"}}}'"
expect_equal "its own Node" "$(code_from workers-1 $api/api/v1/nodes/workers-1 "$kubelet $label")" 200
expect_equal "another Node" "$(code_from workers-1 $api/api/v1/nodes/workers-2 "$kubelet $label")" 403
expect_equal "a reserved label" "$(code_from workers-1 $api/api/v1/nodes/workers-1 "$kubelet -X PATCH \
  -H Content-Type:application/merge-patch+json -d '{\"metadata\":{\"labels\":{\"node-restriction.kubernetes.io/x\":\"1\"}}}'")" 403
expect_equal Secrets "$(code_from workers-1 $api/api/v1/secrets "$kubelet")" 403

step "the CAs are separate"
etcd=https://127.0.0.1:2378/version
expect_equal "etcd, with its own CA's client" "$(code_from control-1 $etcd "$(as_leaf api-etcd-client)")" 200
expect_equal "etcd, with a Kubernetes admin" "$(code_from control-1 $etcd "$(as_leaf agent-admin)")" 000
expect_equal "etcd, with no certificate" "$(code_from control-1 $etcd)" 000
leaves=/etc/slipway/pki/leaf
etcdctl="/opt/slipway/bin/etcdctl --endpoints https://192.168.77.2:2379 --cacert /etc/slipway/etcd/etcd-ca.crt member list"
expect_exit 0 on control-1 "$etcdctl --command-timeout 30s --cert $leaves/api-etcd-client.crt --key $leaves/api-etcd-client.key"
expect_exit 1 on control-1 "$etcdctl --command-timeout 3s --cert $leaves/agent-admin.crt --key $leaves/agent-admin.key"
expect_equal "etcd's peer port, with none" "$(code_from control-1 https://192.168.77.2:2380/version)" 000
expect_equal "the API, with etcd's client" "$(code_from control-1 $api/api "$(as_leaf api-etcd-client)")" 401

step "keys are P-256, and the API server verifies kubelets"
on workers-1 'cat /etc/slipway/pki/leaf/kubelet-server.crt' | openssl x509 -noout -text >output
expect_text output prime256v1 "Issuer: CN = lab kubernetes CA"
on control-1 'cat /proc/*/cmdline 2>/dev/null; true' | tr '\0' '\n' >command-lines
expect_text command-lines --kubelet-certificate-authority= --authorization-mode=Node,RBAC
expect_equal "the admin's groups" "$(kubectl auth whoami -o 'jsonpath={.status.userInfo.groups[*]}')" \
  "slipway:admins system:authenticated"

step "no secret is in a log, a plan, a command line, or on a worker"
cluster_secrets control-1 >secrets
expect_equal "keys to look for" "$(cut -d' ' -f1 secrets | sort -u | wc -l)" 6
{ cat cluster.yaml && echo 'controllerManager: {extraArgs: {v: 1}}'; } >edited.yaml
{
  on control-1 'journalctl -o cat; cat /var/lib/slipway/record.json /var/lib/slipway/components/*'
  on workers-1 'journalctl -o cat; find /etc/slipway /var/lib/slipway -type f -exec cat {} +'
  slipway plan -f edited.yaml -o json
  slipway status -o json
  cat command-lines "$WORK"/*.log
} >everything
expect_no_secret_in everything secrets
expect_equal "keys that others can read" \
  "$(on control-1 'grep -rlE "PRIVATE KEY|secret:" /etc/slipway /var/lib/slipway /var/lib/slipway-ca | xargs stat -c %a | sort -u')" 600
rm secrets
