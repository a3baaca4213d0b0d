// Lists that can be given at several levels. Each macro declares one, with its members, at one level.

// Their members are NAME##Path and so on.
#define SLIPWAY_FILES(NAME, PATH, SCOPE, DOC) \
  SLIPWAY_SETTING(Records, NAME, \
      .path = PATH, \
      .doc = DOC, \
      .example = "[{path: /etc/motd.d/site.conf, content: \"Managed by Slipway\\n\"}]", \
      .scope = SCOPE, \
      .impact = Impact::kLive) \
  SLIPWAY_SECTION(.path = PATH "[]", \
      .doc = "One file. What was at its path is put back when it leaves the list. A drop-in for a component's " \
             "unit, or a file that its `extraArgs` name, restarts that component.") \
  SLIPWAY_SETTING(std::string, NAME##Path, \
      .path = PATH "[].path", \
      .doc = "Where it goes.", \
      .required = true, \
      .example = "/etc/profile.d/site.sh", \
      .check = {.rule = &kUsersPath}, \
      .scope = SCOPE, \
      .impact = Impact::kLive) \
  SLIPWAY_SETTING(std::string, NAME##Mode, \
      .path = PATH "[].mode", \
      .doc = "Its permissions, in octal. Root owns it.", \
      .default_value = "\"0644\"", \
      .example = "\"0600\"", \
      .check = {.rule = &kFileMode}, \
      .scope = SCOPE, \
      .impact = Impact::kLive) \
  SLIPWAY_SETTING(std::optional<Content>, NAME##Content, \
      .path = PATH "[].content", \
      .doc = "What it holds.", \
      .when_unset = "it is empty", \
      .example = "{file: site.sh}", \
      .scope = SCOPE, \
      .impact = Impact::kLive)

// Likewise.
#define SLIPWAY_UNITS(NAME, PATH, SCOPE, DOC) \
  SLIPWAY_SETTING(Records, NAME, \
      .path = PATH, \
      .doc = DOC, \
      .example = "[{name: hello.service, content: \"[Service]\\nExecStart=/bin/sleep " \
             "infinity\\n[Install]\\nWantedBy=multi-user.target\\n\"}]", \
      .scope = SCOPE, \
      .impact = Impact::kRestart) \
  SLIPWAY_SECTION(.path = PATH "[]", \
      .doc = "One systemd unit. One whose [Install] section has WantedBy is enabled, started, and restarted " \
             "when it changes.") \
  SLIPWAY_SETTING(std::string, NAME##Name, \
      .path = PATH "[].name", \
      .doc = "Its name, with its type.", \
      .required = true, \
      .example = "greet.service", \
      .check = {.rule = &kUnitName}, \
      .scope = SCOPE, \
      .impact = Impact::kRestart) \
  SLIPWAY_SETTING(std::string, NAME##Content, \
      .path = PATH "[].content", \
      .doc = "The unit file.", \
      .required = true, \
      .example = "\"[Service]\\nExecStart=/bin/sleep 1d\\n[Install]\\nWantedBy=multi-user.target\\n\"", \
      .check = {.rule = &kUnitFile}, \
      .scope = SCOPE, \
      .impact = Impact::kRestart)

// Likewise.
#define SLIPWAY_DISKS(NAME, PATH, SCOPE, DOC) \
  SLIPWAY_SETTING(Records, NAME, \
      .path = PATH, \
      .doc = DOC, \
      .example = "[{device: /dev/sdb, folder: /data}]", \
      .scope = SCOPE, \
      .impact = Impact::kRestart) \
  SLIPWAY_SECTION(.path = PATH "[]", \
      .doc = "One data disk. It is formatted only if it is blank, and unmounted but never erased when it " \
             "leaves the list.") \
  SLIPWAY_SETTING(std::string, NAME##Device, \
      .path = PATH "[].device", \
      .doc = "The device. A name under /dev/disk/by-id stays the same after a reboot.", \
      .required = true, \
      .example = "/dev/disk/by-id/virtio-data", \
      .check = {.rule = &kDevice}, \
      .scope = SCOPE, \
      .impact = Impact::kForbidden, \
      .why_fixed = kDisksStay) \
  SLIPWAY_SETTING(std::string, NAME##Folder, \
      .path = PATH "[].folder", \
      .doc = "Where it is mounted. The folder must be empty.", \
      .required = true, \
      .example = "/srv/volumes", \
      .check = {.rule = &kDataFolder}, \
      .scope = SCOPE, \
      .impact = Impact::kRestart) \
  SLIPWAY_SETTING(std::string, NAME##Filesystem, \
      .path = PATH "[].filesystem", \
      .doc = "What it is formatted with, or must already hold.", \
      .default_value = "ext4", \
      .example = "xfs", \
      .check = {.one_of = "ext4 xfs"}, \
      .scope = SCOPE, \
      .impact = Impact::kForbidden, \
      .why_fixed = kDisksStay)
