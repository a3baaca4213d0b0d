all:
  vars:
    ansible_ssh_user: core
  hosts:
    node1: &first
      ansible_ssh_host: 192.0.2.1
      ansible_ssh_pass: hunter2-ssh
    Node_2:
      <<: *first
      ansible_ssh_host: node2.example.com
    store[a:c]:
      ansible_ssh_host: "{{ inventory_hostname }}.example.com"
  children:
    kube-master:
      hosts: node1
    kube-node:
      hosts:
        node1:
        Node_2:
    etcd:
      hosts:
        store[a:c]:
    k8s-cluster:
      children:
        kube-master:
        kube-node:
    calico-rr:
      hosts: {}
