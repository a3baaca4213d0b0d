// One function for each action.
#pragma once

#include "apply/run.h"
#include "clients/etcd.h"

namespace slipway::apply {

// apply.cc. Completes an observation with what only the desired state tells is needed.
Status Desire(const spec::Spec& spec, const observe::World& world, Prepared& prepared,
              const Context& context);

// machines.cc
// Sends what `produce` writes to its sink, in pieces.
using Producer = std::function<Status(const std::function<Status(std::string_view)>&)>;
Status Upload(Run& run, const std::string& host, model::PutArtifact request, const Producer& produce,
              const Context& context);
Status StartMachine(Run& run, const model::Step& step, const Context& context);
Status CheckNewMachines(Run& run, const model::Step& step, const Context& context);
Status SendArtifacts(Run& run, const model::Step& step, const Context& context);
Status PublishApi(Run& run, const model::Step& step, const Context& context);
Status ResetHost(Run& run, const model::Step& step, const Context& context);
Status DeleteMachines(Run& run, const model::Step& step, const Context& context);

// cloud.cc
// Puts what has been made in the place of its placeholders. That adds no step and raises no impact.
void BindMade(const model::Cloud& made, Prepared& prepared);
Status ProvideResource(Run& run, const model::Step& step, const Context& context);
Status RemoveResource(Run& run, const model::Step& step, const Context& context);
Status StartServer(Run& run, const model::Step& step, const Context& context);
Status Resize(Run& run, const model::Step& step, const Context& context);

// enrolment.cc
// Adds those of the record's values that `values` lacks and a holder has. Gives the last problem in asking.
std::string ReadClusterValues(clients::Fleet& fleet, const std::vector<std::string>& holders,
                              const model::Record& record, model::Values& values, const Context& context);
Status WriteRecord(Run& run, const model::Step& step, const Context& context);
Status Enrol(Run& run, const model::Step& step, const Context& context);
Status IssueCertificates(Run& run, const model::Step& step, const Context& context);
// Before a host's signing keys are deleted, looks for them on a signer that stays.
Status CheckKeysAreElsewhere(Run& run, const std::string& host, const Context& context);
Status DropKeys(Run& run, const model::Step& step, const Context& context);
Status PinIdentities(Run& run, const std::vector<std::string>& hosts, const model::Identify& request,
                     model::Record& record, const Context& context);

// rotation.cc
Status Rotate(Run& run, const model::Step& step, const Context& context);
Status RestartDns(Run& run, const model::Step& step, const Context& context);
Status AwaitClients(Run& run, const model::Step& step, const Context& context);
Status CheckDependants(Run& run, const model::Step& step, const Context& context);
Status ReissueTokens(Run& run, const model::Step& step, const Context& context);

// secrets.cc
Status RewriteSecrets(Run& run, const model::Step& step, const Context& context);
Status CheckNoSecretIsOld(Run& run, const model::Step& step, const Context& context);

// components.cc
Status ConvergeComponent(Run& run, const model::Step& step, const Context& context);
Status Uninstall(Run& run, const model::Step& step, const Context& context);
Status ReleasePermit(Run& run, const model::Step& step, const Context& context);
// Waits a while for those of the step's that are about other hosts.
Status CheckPreconditions(Run& run, const model::Step& step, const Context& context);
// Does `act` under the permit, if the step takes that.
Status Disrupt(Run& run, const model::Step& step, std::string_view component, const Context& context,
               const std::function<Status()>& act);
// `request` needs neither stamp nor component.
Status SendConverge(Run& run, const model::Step& step, std::string_view component, model::Converge request,
                    const Context& context);
Error WithLastLogLines(Run& run, const std::string& host, std::string_view component, Error error,
                       const Context& context);

// etcd.cc
Status FormEtcd(Run& run, const model::Step& step, const Context& context);
Status JoinEtcd(Run& run, const model::Step& step, const Context& context);
Status MarkFounded(Run& run, const model::Step& step, const Context& context);
// Whether the voters other than `host` would be a healthy majority. kUnavailable if not.
Status OthersFormQuorum(Run& run, const std::string& host, const Context& context);
// A voter of our cluster that has a quorum behind it, and what it sees.
struct Witness {
  clients::Etcd etcd;
  model::EtcdView view;
};
Result<Witness> FindWitness(Run& run, const std::string& except, const Context& context);
// Their hosts, with those that stay first.
std::vector<std::string> OtherHealthyVoters(Run& run, const model::EtcdView& view, const std::string& except,
                                            const Context& context);

// drain.cc
Status Cordon(Run& run, const model::Step& step, const Context& context);
Status Uncordon(Run& run, const model::Step& step, const Context& context);
Status Drain(Run& run, const model::Step& step, const Context& context);
Status DeleteNode(Run& run, const model::Step& step, const Context& context);

// visits.cc
Status Pause(Run& run, const model::Step& step, const Context& context);
Status AskReboot(Run& run, const model::Step& step, const Context& context);
Status Reboot(Run& run, const model::Step& step, const Context& context);
// Until a host that has booted is healthy, and its kubelet has reported.
Status AwaitReturn(Run& run, const model::Step& step, const Context& context);

// etcd_care.cc
Status BackUp(Run& run, const model::Step& step, const Context& context);
Status CompactEtcd(Run& run, const model::Step& step, const Context& context);
Status DefragEtcd(Run& run, const model::Step& step, const Context& context);
Status DisarmEtcd(Run& run, const model::Step& step, const Context& context);

// restore.cc
Status SendSnapshot(Run& run, const model::Step& step, const Context& context);
Status SalvageEtcd(Run& run, const model::Step& step, const Context& context);
Status EndEpoch(Run& run, const model::Step& step, const Context& context);
Status RestoreEtcd(Run& run, const model::Step& step, const Context& context);

// departures.cc
Status StopComponents(Run& run, const model::Step& step, const Context& context);
Status LeaveEtcd(Run& run, const model::Step& step, const Context& context);
Status Retire(Run& run, const model::Step& step, const Context& context);
Status CleanHost(Run& run, const model::Step& step, const Context& context);
Status DeleteMachine(Run& run, const model::Step& step, const Context& context);
Status Forget(Run& run, const model::Step& step, const Context& context);

// external_etcd.cc
// Gives the ID of an etcd that Slipway does not run. While founding, it must hold nothing under the prefix.
Result<std::string> AdmitExternalEtcd(Run& run, const Context& context);
// As the API server makes it from its prefix.
std::string EtcdKeyFolder(const std::string& prefix);
// From any member that answers, whoever runs it.
Result<doc::Value> ReadEtcdRange(Run& run, const doc::Value& range, const Context& context);

// addons.cc
Status ConvergeAddon(Run& run, const model::Step& step, const Context& context);
Status RemoveAddon(Run& run, const model::Step& step, const Context& context);

// adoption.cc
// Adds the CAs and keys that the hosts have from kubeadm to the run's values.
Status InheritKeys(Run& run, const Context& context);
Status TakeOver(Run& run, const model::Step& step, const Context& context);
// Whether this is the restart that follows an API server's takeover, which is then sent by the other.
bool FollowsTakeover(const Run& run, const model::Step& step);
Status SendUnderDetour(Run& run, const model::Step& step, const model::Converge& request,
                       const Context& context);
Status FinishAdoption(Run& run, const model::Step& step, const Context& context);

// kubernetes.cc
Status ApplyObject(Run& run, const model::Step& step, const Context& context);
Status DeleteObject(Run& run, const model::Step& step, const Context& context);
Status ConfigureNode(Run& run, const model::Step& step, const Context& context);
Status AwaitNode(Run& run, const model::Step& step, const Context& context);
Status AwaitDns(Run& run, const model::Step& step, const Context& context);

}  // namespace slipway::apply
