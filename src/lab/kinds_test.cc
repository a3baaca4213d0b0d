#include "lab/kinds.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "base/files.h"
#include "support/testing.h"

namespace slipway::lab {
namespace {

using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

Images Uml(const std::string& version) { return {.kernel = "/linux" + version, .root = "/root" + version}; }
Images Qemu(const std::string& version) {
  return {.kernel = "/vmlinuz" + version, .root = "/disk" + version, .initramfs = "/initramfs" + version};
}

TEST(Kinds, OnlyUmlDisksTakeAnotherKernel) {
  EXPECT_TRUE(CanBootDiskOf(Uml("2"), Uml("1")));
  EXPECT_TRUE(CanBootDiskOf(Qemu("1"), Qemu("1")));
  EXPECT_FALSE(CanBootDiskOf(Qemu("2"), Qemu("1")));
  EXPECT_FALSE(CanBootDiskOf(Qemu("1"), Uml("1")));
  EXPECT_FALSE(CanBootDiskOf(Uml("1"), Qemu("1")));
}

TEST(Kinds, OnlyAUmlKernelMustBeAProgram) {
  const testing::TempDir folder;
  const std::string file = folder / "file";
  ASSERT_OK(WriteFileAtomically(file, "", 0644));
  EXPECT_OK(CheckImages({.kernel = file, .root = file, .initramfs = file}));
  EXPECT_THAT(MessageOf(CheckImages({.kernel = file, .root = file})),
              HasSubstr("cannot run the lab's kernel"));
  EXPECT_THAT(MessageOf(CheckImages({.kernel = file, .root = file, .initramfs = folder / "absent"})),
              HasSubstr("cannot read the lab's initramfs"));
}

TEST(Kinds, ARunningQemuSeesANewSeedAndNothingOfTheOld) {
  const testing::TempDir folder;
  const std::string path = folder / "seed.img";
  ASSERT_OK(StoreSeed(Qemu("1"), path, std::string(1024, 'o')));
  const Fd held(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string seen(lseek(held.get(), 0, SEEK_END), '?');
  ASSERT_OK(StoreSeed(Qemu("1"), path, "new"));
  ASSERT_EQ(pread(held.get(), seen.data(), seen.size(), 0), std::ssize(seen));
  std::erase(seen, '\n');
  EXPECT_EQ(seen, "new");
}

TEST(Kinds, AMissingQemuIsNamedAndUmlNeedsNone) {
  const std::string path = EnvironmentVariable("PATH").value_or("");
  setenv("PATH", "/absent", 1);
  const auto qemu = MachineCommand({.spec = {"a"}, .images = Qemu("1")});
  const auto uml = MachineCommand({.spec = {"a"}, .images = Uml("1")});
  setenv("PATH", path.c_str(), 1);
  EXPECT_THAT(MessageOf(qemu), HasSubstr("Debian's package is qemu-system-x86"));
  EXPECT_EQ(Must(uml).at(0), "/linux1");
}

TEST(Kinds, KvmNeedsTheProcessorsHelp) {
  EXPECT_TRUE(HasHardwareVirtualisation("processor\t: 0\nflags\t\t: fpu vmx sse2\n"));
  EXPECT_TRUE(HasHardwareVirtualisation("flags\t\t: fpu svm\n"));
  EXPECT_FALSE(HasHardwareVirtualisation("model name\t: vmx\nflags\t\t: fpu hypervisor svm_lock\n"));
}

}  // namespace
}  // namespace slipway::lab
