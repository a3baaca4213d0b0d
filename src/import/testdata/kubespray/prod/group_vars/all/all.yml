---
site_domain: prod.example.com
apiserver_loadbalancer_domain_name: "api.{{ site_domain }}"
loadbalancer_apiserver:
  address: 192.0.2.10
  port: 8443
ansible_become_password: !vault |
  $ANSIBLE_VAULT;1.1;AES256
  6e6f742061207265616c207661756c74
proxy_password: hunter2-proxy
http_proxy: "http://cluster:{{ proxy_password }}@proxy.example.com:3128/"
https_proxy: "{{ http_proxy }}"
additional_no_proxy: ".example.com,192.0.2.0/24"
upstream_dns_servers: [192.0.2.53]
