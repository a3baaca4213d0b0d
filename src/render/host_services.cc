// The services that the file may add to any host: data disks, the user's units and node_exporter.
#include "base/path.h"
#include "base/text.h"
#include "doc/json.h"
#include "model/boot.h"
#include "render/components.h"
#include "spec/host_rules.h"

namespace slipway::render {

// A service and not a mount unit, so that it keeps trying until a volume that is attached late is there.
void DescribeDisk(Builder& builder, const HostItem& item) {
  builder.Note(item.key, doc::ToJson(item.record));
  const model::Disk disk{
      item.device.empty() ? spec::MemberOf(item.record, spec::kOsDisksDevice) : item.device,
      spec::MemberOf(item.record, spec::kOsDisksFilesystem),
      spec::MemberOf(item.record, spec::kOsDisksFolder)};
  std::string after = "local-fs.target";
  for (const auto& [folder, other] : builder.items().disks) {
    if (folder != disk.folder && IsWithin(disk.folder, folder))
      after += " " + model::UnitOf(model::DiskComponent(folder));
  }
  model::Component& component = builder.component();
  builder.AddFile(model::In(model::kUnitFolder, component.unit()),
                  fmt::format(R"({heading}
[Unit]
Description=Data disk on {folder}
After={after}
Before=etcd.service containerd.service kubelet.service
StartLimitIntervalSec=0

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -c "mountpoint -q {folder} || mount -t {type} {device} {folder}"
ExecStop=-umount {folder}
Restart=on-failure
RestartSec=2

[Install]
WantedBy=multi-user.target
)",
                              fmt::arg("heading", kUnitHeading), fmt::arg("folder", disk.folder),
                              fmt::arg("after", after), fmt::arg("type", disk.filesystem),
                              fmt::arg("device", disk.device)),
                  Builder::kWhileRunning);
  component.disk = disk;
  component.service = model::Service{.health = {.kind = model::ProbeKind::kRunning}};
}

void DescribeUsersUnit(Builder& builder, const HostItem& item) {
  builder.Note(item.key, doc::ToJson(item.record));
  const std::string text = spec::MemberOf(item.record, spec::kOsUnitsContent);
  model::Component& component = builder.component();
  builder.AddFile({.path = model::In(model::kUnitFolder, component.unit()),
                   .content = {{.text = text}},
                   .foreign = true});
  const std::vector<std::string> wanted_by = spec::UnitValues(text, "Install", "WantedBy");
  // A template cannot be started, and a unit that nothing wants is started by another, such as a timer.
  // And a restart of the host's door would cut off whoever had come through it.
  if (component.name == model::kBootUnit || wanted_by.empty() ||
      component.name.find("@.") != std::string::npos)
    return;

  const auto last = [&](std::string_view key) {
    const std::vector<std::string> values = spec::UnitValues(text, "Service", key);
    return values.empty() ? "" : Lower(values.back());
  };
  builder.TakeUsersFiles("");
  component.service = model::Service{
      .health = {.kind = model::ProbeKind::kRunning},
      .wanted_by = wanted_by,
      .runs_once = last("Type") == "oneshot" && !Contains(Words("yes true on 1"), last("RemainAfterExit"))};
}

void DescribeNodeExporter(Builder& builder) {
  const int port = builder.Get(spec::kOsNodeExporterPort);
  builder.Get(spec::kOsNodeExporterEnabled);
  // Its switches take no value.
  spec::ExtraArgs extra = builder.Get(spec::kOsNodeExporterExtraArgs);
  std::vector<std::string> switches;
  std::erase_if(extra, [&](const auto& flag) {
    const std::string& value = flag.second.back();
    if (value != "true" && value != "false") return false;
    switches.push_back((value == "true" ? "--" : "--no-") + flag.first);
    return true;
  });
  std::vector<std::string> command =
      builder.Command(builder.AddProgram(model::kNodeExporter, "node_exporter"),
                      {{"web.listen-address", fmt::format(":{}", port)},
                       {"collector.textfile.directory", "/var/lib/node-exporter"}},
                      extra);
  command.insert(command.end(), switches.begin(), switches.end());
  builder.AddService({.description = "Prometheus node exporter",
                      .command = command,
                      .service_lines = {"User=nobody", "StateDirectory=node-exporter"},
                      .confined = true},
                     {.kind = model::ProbeKind::kTcp, .endpoint = model::Endpoint{{"127.0.0.1", port}}},
                     {port});
}

}  // namespace slipway::render
