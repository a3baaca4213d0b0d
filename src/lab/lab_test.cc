// What can be checked without root. The scenarios in tests/lab run real machines.
#include "lab/lab.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"
#include "lab/addressing.h"
#include "lab/boot.h"
#include "lab/ssh_files.h"
#include "lab/state.h"
#include "support/testing.h"

namespace slipway::lab {
namespace {

using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

class LabFolder : public ::testing::Test {
 protected:
  Lab LabIn(const std::string& place, const std::string& name = "test") const {
    setenv("SLIPWAY_LAB_DIR", (folder_ / place).c_str(), 1);
    Lab lab = Lab::Named(name);
    unsetenv("SLIPWAY_LAB_DIR");
    return lab;
  }

  testing::TempDir folder_;
  Context context_ = Context().WithTimeout(1min);
  Lab lab_ = LabIn("labs");
  MachineSpec spec_{"a", {Must(IpAddress::Parse("10.9.0.2"))}};
};

TEST_F(LabFolder, AnAbsentLabIsEmptyAndStaysAbsent) {
  EXPECT_TRUE(Must(lab_.List()).empty());
  EXPECT_EQ(Must(lab_.ApiPort()), std::nullopt);
  EXPECT_TRUE(lab_.PowerOn("a", context_).Is(ErrorKind::kNotFound));
  EXPECT_OK(lab_.Remove("a", context_));
  EXPECT_OK(lab_.Destroy(context_));
  EXPECT_FALSE(Exists(folder_ / "labs"));
}

TEST_F(LabFolder, AHalfMadeLabIsListedAndDestroyed) {
  const State state = Must(State::Open(lab_));
  ASSERT_OK(state.SaveNetworks({Must(IpRange::Parse("10.9.0.0/24"))}));
  ASSERT_OK(state.SaveMachine({.spec = spec_}));
  ASSERT_OK(MakeDirectories(state.MachineDirectory("unfinished")));
  const std::vector<Machine> machines = Must(lab_.List());
  ASSERT_EQ(machines.size(), 1);
  EXPECT_EQ(machines[0].spec, spec_);
  EXPECT_FALSE(machines[0].running);
  EXPECT_OK(lab_.Destroy(context_));
  EXPECT_FALSE(Exists(lab_.directory()));
}

TEST_F(LabFolder, OnlyAMachineWithAnInitramfsRecordsOne) {
  const State state = Must(State::Open(lab_));
  ASSERT_OK(state.SaveMachine({.spec = spec_, .images = {"/kernel", "/root.img", "/initramfs"}}));
  EXPECT_EQ(Must(state.LoadMachine("a")).images.initramfs, "/initramfs");
  ASSERT_OK(state.SaveMachine({.spec = spec_, .images = {"/kernel", "/root.img"}}));
  EXPECT_THAT(Must(ReadFile(state.MachineFile("a", "machine.json"))), Not(HasSubstr("initramfs")));
  EXPECT_EQ(Must(state.LoadMachine("a")).images.initramfs, "");
}

TEST_F(LabFolder, DestroyLeavesWhatIsNotALab) {
  const std::string notes = lab_.directory() + "/notes.txt";
  ASSERT_OK(WriteFileAtomically(notes, "mine", 0600));
  EXPECT_THAT(MessageOf(lab_.Destroy(context_)), HasSubstr("is not a lab"));
  EXPECT_THAT(MessageOf(LabIn("labs/test/inner", "..").Destroy(context_)), HasSubstr("cannot name a lab"));
  ASSERT_OK(WriteFileAtomically(lab_.directory() + "/lab.json", R"({"format": 2})", 0600));
  EXPECT_THAT(MessageOf(lab_.Destroy(context_)), HasSubstr("has format 2"));
  EXPECT_TRUE(Exists(notes));
}

TEST_F(LabFolder, TheNamespaceFollowsTheFolderHoweverItIsSpelt) {
  EXPECT_EQ(NamespaceName(lab_), NamespaceName(LabIn("x/../labs/")));
  EXPECT_NE(NamespaceName(lab_), NamespaceName(LabIn("others")));
}

TEST_F(LabFolder, ALockExcludesOthersUntilItIsClosed) {
  Fd lock = Must(LockDirectory(folder_.path(), context_));
  EXPECT_THAT(MessageOf(LockDirectory(folder_.path(), context_.WithTimeout(50ms))), HasSubstr("still using"));
  lock.Close();
  EXPECT_OK(LockDirectory(folder_.path(), context_));
}

TEST_F(LabFolder, SshReadsTheConfigurationOfAnAwkwardPath) {
  const std::string config = folder_ / "config";
  ASSERT_OK(WriteFileAtomically(config, RenderSshConfig("/my labs/100%", {spec_}), 0600));
  const std::string ours = Must(RunChecked({"ssh", "-G", "-F", config, "a"}, context_));
  EXPECT_THAT(ours, HasSubstr("hostname 10.9.0.2\n"));
  EXPECT_THAT(ours, HasSubstr("stricthostkeychecking true\n"));
  EXPECT_THAT(ours, HasSubstr("userknownhostsfile /my labs/100%/ssh/known_hosts\n"));
  EXPECT_THAT(Must(RunChecked({"ssh", "-G", "-F", config, "other"}, context_)), Not(HasSubstr("my labs")));
  EXPECT_THAT(MessageOf(LabIn("a\"b").List()), HasSubstr("set SLIPWAY_LAB_DIR"));
}

TEST_F(LabFolder, ACopiedDiskKeepsItsHoles) {
  constexpr off_t kSize = off_t{8} << 20;
  const Fd image(open((folder_ / "image").c_str(), O_WRONLY | O_CREAT, 0600));
  ASSERT_EQ(ftruncate(image.get(), kSize), 0);
  ASSERT_EQ(pwrite(image.get(), "first", 5, 0), 5);
  ASSERT_EQ(pwrite(image.get(), "middle", 6, kSize / 2), 6);
  ASSERT_OK(CopySparse(folder_ / "image", folder_ / "disk", context_));
  EXPECT_TRUE(Must(ReadFile(folder_ / "image")) == Must(ReadFile(folder_ / "disk")));
  struct stat copy{};
  ASSERT_EQ(stat((folder_ / "disk").c_str(), &copy), 0);
  EXPECT_LT(copy.st_blocks * 512, kSize / 2);
}

}  // namespace
}  // namespace slipway::lab
