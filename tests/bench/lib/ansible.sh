# shellcheck shell=bash
# Ansible gathers the hosts' facts, which is the least that a run of Kubespray does. It has its defaults, so from the second
# run on its ssh connections are open already.

# The machines have no Python, so they get this computer's.
prepare_ansible() {
  local python host
  need_packages ansible-core
  python=$(realpath /usr/bin/python3)
  for host in "${HOSTS[@]}"; do
    tar -ch "$python" "/usr/lib/${python##*/}" /usr/lib/x86_64-linux-gnu/lib{expat.so.1,ffi.so.8} 2>/dev/null |
      on "$host" 'tar -x -C / --skip-old-files && sync'
  done
  printf '%s\n' "${HOSTS[@]}" >inventory
  # A socket's path must be short.
  ANSIBLE=(env -i PATH=/usr/bin:/bin LC_ALL=C.UTF-8 "HOME=$PWD" 'ANSIBLE_SSH_CONTROL_PATH=/tmp/slipway-bench-%%C'
    timeout 300 ansible all -i inventory -u root -e "ansible_python_interpreter=$python"
    --ssh-common-args "-F '$(slipway lab ssh-config)'" -m setup)
}

# gather_facts NAME: adds a sample of that name.
gather_facts() {
  sample "$1" "${ANSIBLE[@]}" </dev/null
  expect_equal "the hosts that gave their facts" "$(grep -c '"ansible_kernel":' "$1.out")" "${#HOSTS[@]}"
}
