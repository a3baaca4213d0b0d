"""Takes Hetzner's own Python client through the life of a small cluster. See the scenario hetzner-clients."""

import os

import hcloud
from hcloud.actions import ActionFailedException
from hcloud.firewalls import FirewallRule
from hcloud.load_balancers import (
    LoadBalancerHealthCheck,
    LoadBalancerService,
    LoadBalancerTarget,
    LoadBalancerTargetLabelSelector,
)
from hcloud.networks import NetworkSubnet
import requests

ENDPOINT = os.environ["HCLOUD_ENDPOINT"]
assert ENDPOINT.startswith("http://127.0.0.1:")
client = hcloud.Client(os.environ["HCLOUD_TOKEN"], api_endpoint=ENDPOINT, poll_interval=0.05)


def wait(*actions):
    for action in actions:
        action.wait_until_finished()


def raised(kind, call):
    try:
        call()
    except kind as error:
        return error
    raise AssertionError(f"no {kind.__name__}")


assert len(client.server_types.get_all()) > 25
place = client.locations.get_by_name("fsn1")
size = client.server_types.get_by_name("cpx22")
image = client.images.get_by_name_and_architecture("debian-13", "x86")
key = client.ssh_keys.create("python", "ssh-ed25519 YWJjZA== python")
group = client.placement_groups.create("python", "spread").placement_group
network = client.networks.create("python", "10.1.0.0/16", [NetworkSubnet("10.1.0.0/24", "cloud", "eu-central")])
made = client.firewalls.create("python", [FirewallRule("in", "tcp", ["0.0.0.0/0"], "22")])
wait(*made.actions)
firewall = made.firewall


def create(name, **more):
    return client.servers.create(name, size, image, location=place, labels={"by": "python"}, **more)


made = create("first", ssh_keys=[key], firewalls=[firewall], placement_group=group, start_after_create=False)
wait(made.action, *made.next_actions)
first = made.server
wait(first.attach_to_network(network, "10.1.0.10"))
wait(first.power_on())
first.reload()
assert (first.status, first.private_net[0].ip) == ("running", "10.1.0.10")
assert raised(hcloud.APIException, lambda: create("first")).code == "uniqueness_error"

requests.post(ENDPOINT.removesuffix("/v1") + "/control/fail-action?command=create_server", timeout=10)
raised(ActionFailedException, lambda: wait(create("doomed").action))

for made in [create(f"python-{number}", networks=[network]) for number in range(54)]:
    wait(made.action, *made.next_actions)
servers = client.servers.get_all(label_selector="by=python")
assert len({server.id for server in servers}) == 55

made = client.volumes.create(10, "python", server=first)
wait(made.action, *made.next_actions)
volume = made.volume

kind = client.load_balancer_types.get_by_name("lb21")
made = client.load_balancers.create("python", kind, location=place, network=network)
wait(made.action)
balancer = made.load_balancer
check = LoadBalancerHealthCheck("tcp", 6443, 3, 2, 2)
wait(balancer.add_service(LoadBalancerService("tcp", 443, 6443, False, check)))
selector = LoadBalancerTargetLabelSelector("by=python")
wait(balancer.add_target(LoadBalancerTarget("label_selector", label_selector=selector, use_private_ip=True)))
balancer.reload()
assert balancer.services[0].listen_port == 443 and balancer.targets[0].label_selector.selector == "by=python"

balancer.delete()
wait(*[server.delete() for server in servers])
for thing in (volume, firewall, network, group, key):
    thing.delete()
print("hcloud-python", hcloud.__version__)
