#include "machines/hetzner/servers.h"

#include "base/files.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "machines/hetzner/first_boot.h"
#include "machines/hetzner/labels.h"
#include "machines/hetzner/read.h"
#include "machines/hetzner/resources.h"

namespace slipway::machines::hetzner {
namespace {

using doc::Array;
using doc::Object;

constexpr Duration kBootTimeout = 5min;
// systemd gives a container 90 s, and an API server finishes its requests.
constexpr Duration kShutdownTimeout = 5min;

void SetRoles(doc::Value& labels, const model::Server& server) {
  for (const auto& [label, has] :
       {std::pair(kControlPlaneLabel, server.control_plane), std::pair(kWorkerLabel, server.worker)})
    doc::Merge(labels, Object({{label, has ? "true" : doc::Value()}}));
}

Requests EditsLacking(const Handle& handle, doc::Value state, const std::string& host,
                      const model::Cloud& cloud, const model::Cloud& known) {
  const model::Server& wanted = cloud.servers.at(host);
  const model::Server found = ReadServer(state, known);
  Requests requests;
  if (found.resource.name != wanted.resource.name)
    requests.push_back(handle.Put("name", wanted.resource.name));
  if (found.control_plane != wanted.control_plane || found.worker != wanted.worker) {
    SetRoles(state.Member("labels"), wanted);
    requests.push_back(handle.Put("labels", state["labels"]));
  }
  if (found.reverse_name != wanted.reverse_name)
    std::ranges::copy(SetReverseName(handle, state, wanted.reverse_name), std::back_inserter(requests));
  if (found.is_public && !found.firewalled) {
    const doc::Value server = Object({{"type", "server"}, {"server", Object({{"id", handle.id}})}});
    requests.push_back(Handle{"firewalls", known.firewall->resource.id}.Action(
        "apply_to_resources", Object({{"apply_to", Array({server})}})));
  }
  if (!found.group.empty() && wanted.group.empty())
    requests.push_back(handle.Action("remove_from_placement_group"));
  for (const auto& [key, volume] : cloud.volumes) {
    if (volume.host != host) continue;
    const Handle attached{"volumes", known.volumes.at(key).resource.id};
    if (!Contains(state["volumes"].list(), doc::Value(attached.id)))
      requests.push_back(attached.Action("attach", Object({{"server", handle.id}, {"automount", false}})));
  }
  return requests;
}

}  // namespace

clients::SshTarget Servers::SshTo(const model::Server& server) const {
  const std::string alias = fmt::format("hetzner-server-{}", server.resource.id);
  const std::string line = server.host_key.empty() ? "" : fmt::format("{} {}\n", alias, server.host_key);
  const std::string file = fmt::format("{}/{:.32}", ssh_.folder, crypto::Sha256(line));
  // If it cannot be written, ssh finds no key and refuses.
  if (ReadFile(file).ValueOr("?") != line) std::ignore = WriteFileAtomically(file, line, 0600);
  clients::SshTarget target{
      ssh_.command,
      (ssh_.private_only ? server.address : server.public_address.value_or(server.address)).ToString()};
  if (!ssh_.names_user) target.command.insert(target.command.end(), {"-l", server.login});
  // A connection that another ssh shares by address may lead to the server that had the address before.
  for (const std::string& option : std::vector<std::string>{
           "Port=22", "HostKeyAlias=" + alias, "UserKnownHostsFile=" + clients::PathForSshOption(file),
           "GlobalKnownHostsFile=/dev/null", "StrictHostKeyChecking=yes", "CheckHostIP=no",
           "UpdateHostKeys=no", "VerifyHostKeyDNS=no", "ControlPath=none",
           fmt::format("HostKeyAlgorithms={}",
                       server.host_key.starts_with(kFirstKeyType) ? kFirstKeyType : kLastingKeyType)}) {
    target.command.insert(target.command.end(), {"-o", option});
  }
  return target;
}

Result<std::string> Servers::RunOnceUp(const model::Server& server, std::string_view script,
                                       const Context& context) const {
  std::string output;
  const Context booting = context.WithTimeout(kBootTimeout);
  TRY(WaitUntil(booting, 2s, [&]() -> Status {
        TRY_ASSIGN(output, shell_(SshTo(server), script, booting));
        return {};
      }).Within("logging in"));
  return output;
}

// It is made off, since only joining the network afterwards lets us choose its address.
Result<doc::Value> Servers::Create(const std::string& host, const model::Cloud& wanted,
                                   const model::Offer& offer, const Context& context) {
  const model::Server& server = wanted.servers.at(host);
  const model::Cloud known = project_.known();
  FirstBoot boot{.flatcar = wanted.flatcar};
  TRY_ASSIGN(boot.key, MakeFirstKey());
  if (!server.is_public) boot.gateway = wanted.network->range.At(1);
  doc::Value body = Object(
      {{"name", server.resource.name},
       {"server_type", server.type},
       {"location", server.location},
       {"image", wanted.flatcar ? std::to_string(offer.images.at(server.arch).id) : wanted.image},
       {"start_after_create", false},
       {"public_net", Object({{"enable_ipv4", server.is_public}, {"enable_ipv6", server.is_public}})}});
  for (const std::string& name : wanted.ssh_keys) {
    body.Member("ssh_keys").Append(name);
    boot.logins.push_back(offer.ssh_keys.at(name).text);
  }
  TRY_ASSIGN(body.Member("user_data"), UserData(boot));
  if (server.is_public) body.Set("firewalls", Array({Object({{"firewall", known.firewall->resource.id}})}));
  if (!server.group.empty()) body.Set("placement_group", known.groups.at(server.group).id);
  doc::Value& labels = body.Member("labels") = project_.LabelsFor(wanted);
  doc::Merge(labels, Object({{kNameLabel, host},
                             {kSlotLabel, server.slot},
                             {kAddressLabel, server.address.ToString()},
                             {kLoginLabel, server.login},
                             {kFreshLabel, "true"}}));
  SetRoles(labels, server);
  if (!server.reverse_name.empty()) labels.Set(kReverseLabel, "true");
  SetHostKey(labels, boot.key.known);
  return project_.Create("servers", body, context);
}

Status Servers::Relabel(const Handle& handle, doc::Value& state, const std::function<void(doc::Value&)>& edit,
                        const Context& context) {
  doc::Value labels;
  const auto lacking = [&](const doc::Value& now) {
    edit(labels = now["labels"]);
    return labels == now["labels"] ? Requests() : Requests{handle.Put("labels", labels)};
  };
  TRY(project_.Mend(handle, state, lacking, context));
  state.Set("labels", labels);
  return {};
}

Status Servers::TrustLastingKey(model::Server& server, doc::Value state, const Context& context) {
  const Handle handle{"servers", server.resource.id};
  if (server.host_key.starts_with(kFirstKeyType)) {
    const Result<std::string> output = RunOnceUp(server, kMakeLastingKey, context);
    if (output.Is(ErrorKind::kUnavailable))
      return Unavailable(
          "{}\nhint: if its image or SSH keys were wrong, mend the file and delete the server in Hetzner's "
          "console: nothing is on it",
          output.error().message);
    TRY(output);
    TRY_ASSIGN(server.host_key, ReadLastingKey(*output));
    TRY(Relabel(handle, state, [&](doc::Value& labels) { SetHostKey(labels, server.host_key); }, context));
  }
  TRY(RunOnceUp(server, kDropFirstKey, context));
  server.fresh = false;
  return Relabel(handle, state, [](doc::Value& labels) { labels.Erase(kFreshLabel); }, context);
}

Status Servers::Start(const std::string& host, const model::Cloud& wanted, const model::Offer& offer,
                      const Context& context) {
  Handle handle{"servers", wanted.servers.at(host).resource.id};
  TRY_ASSIGN(const doc::Value state,
             handle.id == 0 ? Create(host, wanted, offer, context) : project_.Read(handle, context));
  handle.id = state["id"].integer();
  const model::Cloud known = project_.known();
  model::Server server = ReadServer(state, known);
  const auto lacking = [&](const doc::Value& now) {
    const model::Server found = ReadServer(now, known);
    Requests requests = found.fresh ? EditsLacking(handle, now, host, wanted, known) : Requests();
    if (!found.attached)
      requests.push_back(handle.Action(
          "attach_to_network",
          Object({{"network", known.network->resource.id}, {"ip", server.address.ToString()}}), true));
    if (!found.on) requests.push_back(handle.Action("poweron"));
    return requests;
  };
  TRY(project_.Mend(handle, state, lacking, context));
  server.on = server.attached = true;
  if (server.fresh) TRY(TrustLastingKey(server, state, context));
  project_.Update([&](model::Cloud& cloud) { cloud.servers[host] = server; });
  TRY(RunOnceUp(server, CheckNetworkScript(server.address), context));
  return {};
}

Status Servers::Edit(const std::string& host, const model::Cloud& wanted, const Context& context) {
  const Handle handle{"servers", wanted.servers.at(host).resource.id};
  const model::Cloud known = project_.known();
  return project_.Mend(
      handle, {}, [&](const doc::Value& state) { return EditsLacking(handle, state, host, wanted, known); },
      context);
}

Status Servers::PowerOff(const Handle& handle, const Context& context) {
  const auto unless_off = [&](const char* action) {
    const auto lacking = [&](const doc::Value& state) {
      return state["status"].text() == "off" ? Requests() : Requests{handle.Action(action)};
    };
    return project_.Mend(handle, {}, lacking, context);
  };
  // Its success means only that the server has been asked.
  TRY(unless_off("shutdown"));
  const Context patience = context.WithTimeout(kShutdownTimeout);
  const Status stopped = WaitUntil(patience, 3s, [&]() -> Status {
    TRY_ASSIGN(const doc::Value state, project_.Read(handle, patience));
    return state["status"].text() == "off" ? Status() : Unavailable("it is still on");
  });
  return stopped.Is(ErrorKind::kUnavailable) ? unless_off("poweroff") : stopped;
}

Status Servers::Resize(const std::string& host, const model::Cloud& wanted, const Context& context) {
  const model::Server& server = wanted.servers.at(host);
  const Handle handle{"servers", server.resource.id};
  const model::Cloud known = project_.known();
  const auto lacking = [&](const doc::Value& state) {
    const model::Server found = ReadServer(state, known);
    Requests requests;
    if (!server.group.empty() && found.group != server.group) {
      if (!found.group.empty()) requests.push_back(handle.Action("remove_from_placement_group"));
      requests.push_back(handle.Action("add_to_placement_group",
                                       Object({{"placement_group", known.groups.at(server.group).id}})));
    }
    // A disk that has grown would bar the way back to a smaller type.
    if (found.type != server.type)
      requests.push_back(
          handle.Action("change_type", Object({{"server_type", server.type}, {"upgrade_disk", false}})));
    return requests;
  };
  TRY_ASSIGN(const doc::Value now, project_.Read(handle, context));
  if (!lacking(now).empty()) TRY(PowerOff(handle, context));
  // Whether or not that worked, the host is needed back.
  Status changed = project_.Mend(handle, {}, lacking, context);
  TRY(Start(host, wanted, {}, context));
  return changed;
}

}  // namespace slipway::machines::hetzner
