#include "clients/ssh.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "clients/fleet.h"
#include "clients/frames.h"
#include "clients/ssh_login.h"
#include "crypto/digest.h"
#include "net/socket.h"
#include "support/http_server.h"
#include "support/testing.h"

namespace slipway::clients {
namespace {

using ::testing::ElementsAre;
using testing::Eventually;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::MessageOf;
using testing::Must;
using ::testing::Not;
using testing::Patiently;

using Connection = Result<std::unique_ptr<Session>>;

void ExpectRefusal(const Connection& connection, const std::string& words, const std::string& hint) {
  EXPECT_TRUE(connection.Is(ErrorKind::kRefused)) << MessageOf(connection);
  EXPECT_THAT(MessageOf(connection), HasSubstr(words));
  EXPECT_THAT(MessageOf(connection), ::testing::ContainsRegex("\nhint: .*" + hint));
}

void ExpectWorking(const Connection& connection) {
  ASSERT_OK(connection);
  EXPECT_OK((*connection)->Call("anything", {}, "a body", Patiently()));
}

// The host is this machine, with a temporary install folder. The agent is a script that notes where it was
// run from, and sends each request back, which reads as a reply.
class SshTest : public ::testing::Test {
 protected:
  SshTest() {
    std::ignore = signal(SIGPIPE, SIG_IGN);
    Script("bin/sudo", "shift; exec \"$@\"");
    UseAgent("printf '" + HelloLine() + "'; exec cat");
  }

  std::string Path(const std::string& name) const { return folder_ / name; }
  void Write(const std::string& name, const std::string& text, int mode = 0600) const {
    ASSERT_OK(WriteFileAtomically(Path(name), text, mode));
  }
  void Script(const std::string& name, const std::string& text) const {
    Write(name, "#!/bin/sh\n" + text + "\n", 0755);
  }
  std::vector<std::string> LinesOf(const std::string& name) const {
    return Lines(ReadFile(Path(name)).ValueOr(""));
  }

  void UseAgent(const std::string& text) {
    Script("agent",
           fmt::format("echo \"$0 $*\" >>{}\n{}\n#{}", Path("runs"), text, std::string(300'000, 'x')));
    agent_ = {Path("agent"), Must(crypto::Sha256OfFile(Path("agent")))};
  }
  std::string Stored() const { return "install/store/" + agent_.sha256; }
  void StoreAgent() const { Write(Stored(), Must(ReadFile(agent_.path)), 0755); }

  Connection Connect(const SshTarget& target) {
    const auto find = [this](const std::string& arch, const Context&) -> Result<AgentFile> {
      arch_ = arch;
      return agent_;
    };
    return LogIn(target, find, Path("install"), Patiently());
  }

  // Through a stand-in for ssh, which runs `prelude` and then hands the command to a login shell.
  Connection ConnectLocally(const std::string& prelude = "", const std::string& shell = "sh") {
    Script("ssh", fmt::format("printf '%s\\n' \"$@\" >{}\nfor last; do :; done\nPATH={}:$PATH "
                              "HOME={}\n{}\nexec {} -c \"$last\"",
                              Path("arguments"), Path("bin"), Path(""), prelude, shell));
    return Connect({{Path("ssh"), "-l", "admin"}, "-host"});
  }
  // The same as a user who is not root.
  Connection ConnectAsUser() {
    std::filesystem::permissions(folder_.path(), std::filesystem::perms::all);
    return ConnectLocally("", getuid() == 0 ? "setpriv --reuid=65534 --regid=65534 --clear-groups sh" : "sh");
  }

  testing::TempDir folder_;
  AgentFile agent_;
  std::string arch_;
};

TEST_F(SshTest, RunsTheStoredAgentWithoutAnyOtherProgram) {
  StoreAgent();
  for (const std::string program : {"mkdir", "head", "chmod", "sha256sum"})
    Script("bin/" + program, "exit 1");
  ExpectWorking(ConnectLocally());
  EXPECT_THAT(LinesOf("runs"), ElementsAre(Path(Stored()) + " node session"));
  EXPECT_THAT(arch_, ::testing::AnyOf("amd64", "arm64"));
}

TEST_F(SshTest, SendsACopyToAHostThatHasNone) {
  ExpectWorking(ConnectLocally());
  EXPECT_THAT(LinesOf("runs"), ElementsAre(::testing::StartsWith(Path("install/.agent-"))));
}

TEST_F(SshTest, KeepsTheUsersOptionsAndHostKeyChecking) {
  ExpectWorking(ConnectLocally());
  const std::string arguments = Join(LinesOf("arguments"), " ");
  EXPECT_THAT(arguments, ::testing::StartsWith("-l admin -T -o BatchMode=yes "));
  EXPECT_THAT(arguments, HasSubstr(" -- -host sh -c '"));
  EXPECT_THAT(arguments, Not(HasSubstr("HostKey")));
  EXPECT_THAT(arguments, Not(HasSubstr(agent_.sha256)));
}

TEST_F(SshTest, EveryInstalledLoginShellPassesTheCommandOn) {
  const std::string command = RemoteCommand("/opt/slipway");
  EXPECT_EQ(command.find_first_of("\\!\n"), std::string::npos);
  EXPECT_EQ(std::ranges::count(command, '\''), 4);
  for (const std::string shell : {"dash", "bash", "zsh", "fish", "tcsh"}) {
    SCOPED_TRACE(shell);
    if (std::filesystem::exists("/bin/" + shell)) ExpectWorking(ConnectLocally("", shell));
  }
}

TEST_F(SshTest, PassesOverTheNoiseOfStartUpFiles) {
  ExpectWorking(ConnectLocally("seq 50000; seq 50000 >&2; printf 'Welcome, with no newline'"));
}

TEST_F(SshTest, SendsACopyWhenTheStoredAgentIsDamaged) {
  for (const std::string damage :
       {"", "\177ELF cut short", "#!/bin/sh\nkill -KILL $$", "#!/bin/sh\necho slipway-agent 0"}) {
    SCOPED_TRACE(damage);
    Write(Stored(), damage, 0755);
    ExpectWorking(ConnectLocally());
    EXPECT_EQ(Must(ReadFile(Path(Stored()))), damage);
  }
}

TEST_F(SshTest, RefusesAnAgentOfAnotherProtocol) {
  UseAgent("echo slipway-agent 999");
  ExpectRefusal(ConnectLocally(), "slipway-agent 999", "same release");
}

TEST_F(SshTest, NeverRunsACopyWithAnotherChecksumAndLeavesNothing) {
  agent_.sha256 = crypto::Sha256("something else");
  ExpectRefusal(ConnectLocally(), "checksum", "sha256sum");
  EXPECT_THAT(LinesOf("runs"), IsEmpty());
  EXPECT_FALSE(std::filesystem::exists(Path("install")));
}

TEST_F(SshTest, ACutConnectionLeavesNothing) {
  const std::string input = fmt::format("store {} 1000\nonly the start", agent_.sha256);
  const Finished finished = Must(slipway::Run(
      {"env", "PATH=" + Path("bin") + ":/usr/bin:/bin", "sh", "-c", RemoteCommand(Path("install"))},
      Patiently(), input));
  EXPECT_THAT(finished.output, HasSubstr("slipway-send\nslipway-failed"));
  EXPECT_FALSE(std::filesystem::exists(Path("install")));
}

TEST_F(SshTest, ExplainsAnInstallFolderThatIsNoexecFullOrReadOnly) {
  // To the shell, a file that stays without its x bit is the same as one on a noexec mount.
  Script("bin/chmod", "true");
  ExpectRefusal(ConnectLocally(), "cannot run the agent from " + Path("install"), "noexec");
  EXPECT_FALSE(std::filesystem::exists(Path("install")));

  Script("bin/head", "echo 'head: write error: No space left on device' >&2; exit 1");
  ExpectRefusal(ConnectLocally(), "cannot write to " + Path("install"), "free some space");
  EXPECT_FALSE(std::filesystem::exists(Path("install")));

  Script("bin/mkdir", "echo 'mkdir: cannot create directory: Read-only file system' >&2; exit 1");
  ExpectRefusal(ConnectLocally(), "Read-only file system", "writable");
}

TEST_F(SshTest, BecomesRootWithSudoOrSaysWhyNot) {
  Script("bin/sudo", fmt::format("printf %s $1 >{}; shift; exec \"$@\"", Path("sudo-flag")));
  ExpectWorking(ConnectAsUser());
  EXPECT_THAT(LinesOf("sudo-flag"), ElementsAre("-n"));

  Script("bin/sudo", "echo 'sudo: a password is required' >&2; exit 1");
  ExpectRefusal(ConnectAsUser(), "cannot become root: sudo: a password is required", "NOPASSWD");
  Script("bin/sudo", "echo 'sh: 1: exec: sudo: not found' >&2; exit 127");
  ExpectRefusal(ConnectAsUser(), "cannot become root", "install sudo");
}

TEST_F(SshTest, ExplainsALoginThatRunsNoCommand) {
  ExpectRefusal(ConnectLocally("echo 'Please login as the user ubuntu.'; exit 42"),
                "Please login as the user ubuntu.", "forced command");
}

TEST_F(SshTest, ExplainsAMissingSsh) {
  ExpectRefusal(Connect({{Path("no-ssh")}, "host"}), "no-ssh", "OpenSSH");
}

// Lowers the soft limit for as long as it lives.
class OpenFileLimit {
 public:
  explicit OpenFileLimit(rlim_t files) {
    EXPECT_EQ(getrlimit(RLIMIT_NOFILE, &usual_), 0);
    const rlimit lower{files, usual_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_NOFILE, &lower), 0);
  }
  ~OpenFileLimit() { setrlimit(RLIMIT_NOFILE, &usual_); }

 private:
  rlimit usual_{};
};

TEST_F(SshTest, AFleetKeepsMoreSessionsThanTheSoftLimitOnOpenFilesAllows) {
  StoreAgent();
  const OpenFileLimit limit(64);
  Fleet fleet([this](const std::string&, const Context&) { return ConnectLocally(); }, 1);
  for (int number = 0; number < 20; ++number) {
    const std::string host = fmt::format("host-{}", number);
    fleet.Introduce(host, host);
    ASSERT_OK(fleet.Open(host, Patiently()));
  }
}

TEST_F(SshTest, ExplainsRunningOutOfOpenFiles) {
  // UBSan opens a pipe to check an object's type, but only the first time that it meets it.
  EXPECT_THAT(MessageOf(Connect({{Path("no-ssh")}, "host"})), ::testing::Not(HasSubstr("ulimit")));
  const Connection connection = [&] {
    const OpenFileLimit limit(3);
    return Connect({{"true"}, "host"});
  }();
  ExpectRefusal(connection, "Too many open files", "ulimit");
}

TEST_F(SshTest, ALostConnectionFailsCallsInSshsWords) {
  UseAgent("printf '" + HelloLine() + "'; head -c 1 >/dev/null; echo 'Connection reset by peer' >&2");
  StoreAgent();
  const auto session = Must(ConnectLocally());
  const auto reply = session->Call("anything", {}, "", Patiently());
  EXPECT_TRUE(reply.Is(ErrorKind::kOutcomeUnknown));
  EXPECT_EQ(MessageOf(reply), "lost the agent: Connection reset by peer");
  EXPECT_TRUE(session->Broken());
  EXPECT_TRUE(session->Call("anything", {}, "", Patiently()).Is(ErrorKind::kUnavailable));
}

TEST(InteractiveSsh, OneWordIsAShellLineAndSeveralAreArguments) {
  const SshTarget target{{"ssh", "-l", "admin"}, "host"};
  EXPECT_EQ(Join(InteractiveSshCommand(target, {}, true), " "), "ssh -l admin -t -- host");
  EXPECT_EQ(InteractiveSshCommand(target, {"ls | wc"}, false).back(), "ls | wc");
  EXPECT_THAT(Join(InteractiveSshCommand(target, {"sh", "-c", "echo $HOME"}, false), " "),
              ::testing::EndsWith("-T -o RemoteCommand=none -- host 'sh' '-c' 'echo $HOME'"));
}

// OpenSSH on both ends, on a loopback port, with keys and configuration of their own.
class RealSshTest : public SshTest {
 protected:
  static constexpr const char* kSshd = "/usr/sbin/sshd";

  void SetUp() override {
    if (access(kSshd, X_OK) != 0) GTEST_SKIP() << kSshd << " is not installed";
    // As root, sshd wants a folder in /run: it gets a /run of its own.
    if (getuid() == 0 && !RunChecked({"unshare", "--mount", "true"}, Patiently()).ok()) {
      GTEST_SKIP() << "cannot make a mount namespace for sshd";
    }
    for (const char* key : {"host", "user", "stranger"}) MakeKey(key, "ed25519");
    MakeKey("host-ecdsa", "ecdsa");
    port_ = Must(net::LocalPort(Must(net::Listen({"127.0.0.1", 0})).get()));
    Write("sshd_config",
          fmt::format("ListenAddress 127.0.0.1:{1}\nHostKey {0}host\nHostKey {0}host-ecdsa\n"
                      "AuthorizedKeysFile {0}user.pub\nAuthenticationMethods publickey\nStrictModes no\n"
                      "PidFile none\nPermitUserRC no\nLogLevel ERROR\n"
                      "SetEnv HOME={0} PATH={0}bin:/usr/bin:/bin\n",
                      Path(""), port_));
    const std::string run = fmt::format("exec {} -D -e -f {}", kSshd, Path("sshd_config"));
    std::vector<std::string> argv{"sh", "-c", run};
    if (getuid() == 0)
      argv = {"unshare", "--mount", "sh", "-c", "mount -t tmpfs run /run && mkdir /run/sshd && " + run};
    sshd_.emplace(Must(Process::Start(argv)));
    ASSERT_TRUE(Eventually([&] { return net::Connect({"127.0.0.1", port_}, Patiently()).ok(); }));
    Trust("host");
    StoreAgent();
  }

  void MakeKey(const std::string& name, const std::string& type) const {
    Must(RunChecked({"ssh-keygen", "-q", "-t", type, "-N", "", "-f", Path(name)}, Patiently()));
  }
  void Trust(const std::string& key) const {
    Write("known_hosts", fmt::format("[127.0.0.1]:{} {}", port_, Must(ReadFile(Path(key + ".pub")))));
  }
  Connection ConnectWith(const std::string& config, const std::string& key = "user") {
    Write("config",
          fmt::format("{2}\nHost *\nHostName 127.0.0.1\nPort {1}\nIdentityFile {0}{3}\nIdentityAgent none\n"
                      "UserKnownHostsFile {0}known_hosts\nGlobalKnownHostsFile none\n",
                      Path(""), port_, config, key));
    return Connect({{"ssh", "-F", Path("config")}, "target"});
  }

  int port_ = 0;
  std::optional<Process> sshd_;
};

TEST_F(RealSshTest, SendsTheAgentDespiteAConfigMeantForAPerson) {
  ASSERT_OK(RemoveAll(Path("install")));
  ExpectWorking(ConnectWith(
      fmt::format("RequestTTY force\nRemoteCommand false\nPermitLocalCommand yes\nLocalCommand touch {}\n"
                  "ExitOnForwardFailure yes\nLocalForward 127.0.0.1:{} 127.0.0.1:{}",
                  Path("local-command"), port_, port_)));
  EXPECT_FALSE(std::filesystem::exists(Path("local-command")));
}

TEST_F(RealSshTest, ChecksTheHostKey) {
  Write("known_hosts", "");
  ExpectRefusal(ConnectWith("LogLevel QUIET"), "Host key verification failed", "known_hosts");
  Trust("stranger");
  ExpectRefusal(ConnectWith(""), "IDENTIFICATION HAS CHANGED", "ssh-keygen -R");
  EXPECT_THAT(LinesOf("runs"), IsEmpty());
}

TEST_F(RealSshTest, NegotiatesTheTypeOfHostKeyThatIsOnRecord) {
  Trust("host-ecdsa");
  ExpectWorking(ConnectWith(""));
}

TEST_F(RealSshTest, ExplainsARefusedKey) {
  ExpectRefusal(ConnectWith("", "stranger"), "Permission denied (publickey)", "ssh-add");
}

TEST_F(RealSshTest, ExplainsAKeyThatWasSavedWithOtherLineEndings) {
  const std::string key = Join(Lines(Must(ReadFile(Path("user")))), "\r\n");
  ASSERT_OK(WriteFileAtomically(Path("user"), key, 0600));
  ExpectRefusal(ConnectWith(""), "Load key", "LF line endings");
}

TEST_F(RealSshTest, GoesThroughAJumpHost) {
  ExpectWorking(ConnectWith("Host target\nProxyJump jump"));
  // Only the jump host's key is unknown, so this shows that the way leads through it.
  ExpectRefusal(ConnectWith("Host target\nProxyJump jump\nHost jump\nHostKeyAlias unknown"),
                "Host key verification failed", "known_hosts");
}

TEST_F(RealSshTest, UsesTheUsersSshAgent) {
  const std::string socket = Path("agent.sock");
  const Process ssh_agent = Must(Process::Start({"ssh-agent", "-D", "-a", socket}));
  ASSERT_TRUE(Eventually([&] {
    return RunChecked({"env", "SSH_AUTH_SOCK=" + socket, "ssh-add", Path("user")}, Patiently()).ok();
  }));
  ExpectWorking(ConnectWith("IdentityAgent " + socket, "stranger"));
}

TEST_F(RealSshTest, AHostThatIsDownIsUnavailable) {
  sshd_.reset();
  const Connection connection = ConnectWith("");
  EXPECT_TRUE(connection.Is(ErrorKind::kUnavailable));
  EXPECT_THAT(MessageOf(connection), HasSubstr("Connection refused"));
}

}  // namespace
}  // namespace slipway::clients
